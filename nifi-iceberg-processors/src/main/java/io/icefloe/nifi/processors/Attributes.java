package io.icefloe.nifi.processors;

/** The names of the attributes that more than one processor reads or writes. */
final class Attributes {
  static final String ERROR = "iceberg.error";
  static final String NAMESPACE = "iceberg.namespace";
  static final String TABLE = "iceberg.table";
  static final String SNAPSHOT_ID = "iceberg.snapshot.id";
  static final String SCAN_ID = "iceberg.scan.id";
  static final String CHANGELOG_ORDER = "iceberg.changelog.order";
  static final String SET_ASIDE = "iceberg.invalid";
  static final String FRAGMENT_ID = "fragment.identifier";
  static final String FRAGMENT_INDEX = "fragment.index";
  static final String FRAGMENT_COUNT = "fragment.count";
  static final String MERGE_COUNT = "merge.count";
  static final String RECORD_COUNT = "record.count";

  private Attributes() {}
}
