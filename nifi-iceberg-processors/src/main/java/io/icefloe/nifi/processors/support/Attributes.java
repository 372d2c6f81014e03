package io.icefloe.nifi.processors.support;

/** The names of the attributes that more than one processor reads or writes. */
public final class Attributes {
  public static final String ERROR = "iceberg.error";
  public static final String NAMESPACE = "iceberg.namespace";
  public static final String TABLE = "iceberg.table";
  public static final String SNAPSHOT_ID = "iceberg.snapshot.id";
  public static final String SCAN_ID = "iceberg.scan.id";
  public static final String CHANGELOG_ORDER = "iceberg.changelog.order";
  public static final String SET_ASIDE = "iceberg.invalid";
  public static final String FRAGMENT_ID = "fragment.identifier";
  public static final String FRAGMENT_INDEX = "fragment.index";
  public static final String FRAGMENT_COUNT = "fragment.count";
  public static final String MERGE_COUNT = "merge.count";
  public static final String RECORD_COUNT = "record.count";

  private Attributes() {}
}
