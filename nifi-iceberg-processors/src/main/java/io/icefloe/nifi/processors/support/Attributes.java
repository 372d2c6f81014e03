package io.icefloe.nifi.processors.support;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.Fault;
import java.util.Map;
import java.util.Set;

/** The names of the attributes that more than one processor reads or writes. */
public final class Attributes {
  public static final String ERROR = "iceberg.error";
  public static final String ERROR_CODE = "iceberg.error.code";
  public static final String DELETED_COUNT = "iceberg.deleted.count";
  public static final String NAMESPACE = "iceberg.namespace";
  public static final String TABLE = "iceberg.table";
  public static final String ROUTE = "iceberg.route";
  public static final String SNAPSHOT_ID = "iceberg.snapshot.id";
  public static final String SCAN_ID = "iceberg.scan.id";
  public static final String CHANGELOG_ORDER = "iceberg.changelog.order";
  public static final String SET_ASIDE = "iceberg.invalid";
  public static final String FRAGMENT_ID = "fragment.identifier";
  public static final String FRAGMENT_INDEX = "fragment.index";
  public static final String FRAGMENT_COUNT = "fragment.count";
  public static final String MERGE_COUNT = "merge.count";
  public static final String RECORD_COUNT = "record.count";

  /** The description of {@link #ERROR_CODE}, which is the same on every processor. */
  public static final String ERROR_CODE_HELP =
      "On failure, the kind of error, such as NOT_FOUND or BAD_RECORDS. The codes never change, so route on them.";

  /** What a failure leaves on a FlowFile. A later success removes these. */
  public static final Set<String> OF_FAILURE = ImmutableSet.of(ERROR, ERROR_CODE);

  private Attributes() {}

  public static Map<String, String> ofFailure(String table, Fault fault) {
    return ImmutableMap.of(ERROR, fault.about(table), ERROR_CODE, fault.code().name());
  }
}
