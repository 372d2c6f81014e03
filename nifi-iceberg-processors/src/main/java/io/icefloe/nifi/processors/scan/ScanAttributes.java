package io.icefloe.nifi.processors.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.processors.put.PutRouter;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.write.inference.TableLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.provenance.ProvenanceReporter;

/** The attributes and the provenance of the FlowFiles of one scan. */
public final class ScanAttributes {
  public static final String LOWER = "iceberg.split.lower";
  public static final String UPPER = "iceberg.split.upper";
  public static final String NULL = "iceberg.split.null";
  public static final String PARTITION_BY = "iceberg.partition.by";
  public static final String PARTITION_BY_HELP =
      "The table's partitioning, or () if it has none. Use it as PutIceberg's Partition By to give a copy the same.";
  public static final String SORT_BY = "iceberg.sort.by";
  public static final String SORT_BY_HELP =
      "The table's sort order, or () if it has none. Use it as PutIceberg's Sort By to give a copy the same.";

  /**
   * Attributes that an incoming FlowFile may carry from an earlier scan or attempt. A scan does not
   * always overwrite them, so they are removed rather than passed on with stale values.
   */
  public static final Set<String> NOT_INHERITED =
      ImmutableSet.of(
          LOWER,
          UPPER,
          NULL,
          Attributes.ERROR,
          Attributes.ERROR_CODE,
          Attributes.SNAPSHOT_ID,
          Attributes.RECORD_COUNT,
          Attributes.MERGE_COUNT,
          Attributes.SET_ASIDE,
          PutRouter.INVALID_COUNT,
          Attributes.CHANGELOG_ORDER,
          "alternate.identifier",
          "discard.reason",
          "uuid");

  private final Map<String, String> common;
  private final String stem;
  private final @Nullable FlowFile input;
  private final String location;

  public ScanAttributes(@Nullable FlowFile input, BoundScan scan, String scanId) {
    this.input = input;
    location = scan.table.location();
    common = input == null ? new HashMap<>() : new HashMap<>(input.getAttributes());
    common.keySet().removeAll(NOT_INHERITED);
    common.put(Attributes.FRAGMENT_ID, scanId);
    common.put(Attributes.SCAN_ID, scanId);
    common.put(Attributes.NAMESPACE, scan.request.namespace);
    common.put(Attributes.TABLE, scan.request.table);
    boolean readsRows = scan.request.metadataTable() == null;
    common.put(PARTITION_BY, readsRows ? TableLayout.partitionBy(scan.table) : TableLayout.NONE);
    common.put(SORT_BY, readsRows ? TableLayout.sortBy(scan.table) : TableLayout.NONE);
    putIfSet(common, Attributes.SNAPSHOT_ID, scan.snapshot.snapshotId);
    putIfSet(common, Attributes.CHANGELOG_ORDER, scan.snapshot.number);
    stem = scan.request.table + "-" + scanId + "-";
  }

  public Map<String, String> fragment(
      int index, int count, @Nullable KeyRange range, String extension) {
    Map<String, String> attributes = new HashMap<>(common);
    attributes.put(Attributes.FRAGMENT_INDEX, Integer.toString(index));
    attributes.put(Attributes.FRAGMENT_COUNT, Integer.toString(count));
    attributes.put(
        "filename", stem + StringUtils.leftPad(Integer.toString(index), 5, '0') + extension);
    if (range != null) {
      putIfSet(attributes, LOWER, range.lower());
      putIfSet(attributes, UPPER, range.upper());
      putIfSet(attributes, NULL, range.isNull() ? "true" : null);
    }
    return attributes;
  }

  /**
   * Reports the provenance of a FlowFile that was created without a parent. The triggering FlowFile
   * is in another session, and JOIN is the only event that may name such a parent. A RECEIVE as
   * well would give the FlowFile two origins, which NiFi's lineage graph refuses.
   */
  public void reportOrigin(ProcessSession session, FlowFile flowFile, long millis) {
    ProvenanceReporter provenance = session.getProvenanceReporter();
    if (input == null) {
      provenance.receive(flowFile, location, millis);
    } else {
      provenance.join(ImmutableList.of(input), flowFile);
      provenance.fetch(flowFile, location, millis);
    }
  }

  private static void putIfSet(Map<String, String> map, String name, @Nullable Object value) {
    if (value != null) {
      map.put(name, value.toString());
    }
  }
}
