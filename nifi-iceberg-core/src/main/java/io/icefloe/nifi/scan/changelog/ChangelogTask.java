package io.icefloe.nifi.scan.changelog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.scan.deletes.DeleteFileJson;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.ScanTask;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;

/**
 * A share of one commit's changelog that can be read by itself, on any node. It is one of:
 *
 * <ul>
 *   <li>the live rows of a file that came or went;
 *   <li>the rows of a remaining file that were hit by delete files that came or went;
 *   <li>files that went and files that came, less the rows that they have in common.
 * </ul>
 */
public final class ChangelogTask implements ScanTask {
  private final int ordinal;
  private final long snapshotId;
  private final List<DataFileTask> deleted;
  private final List<DataFileTask> inserted;
  private final List<DeleteFile> onlyHitBy;

  ChangelogTask(
      int ordinal,
      long snapshotId,
      List<DataFileTask> deleted,
      List<DataFileTask> inserted,
      List<DeleteFile> onlyHitBy) {
    this.ordinal = ordinal;
    this.snapshotId = snapshotId;
    this.deleted = ImmutableList.copyOf(deleted);
    this.inserted = ImmutableList.copyOf(inserted);
    this.onlyHitBy = ImmutableList.copyOf(onlyHitBy);
  }

  /** The live rows of a part, as inserts. */
  public static ChangelogTask insert(DataFileTask part, int ordinal, long snapshotId) {
    return new ChangelogTask(
        ordinal, snapshotId, ImmutableList.of(), ImmutableList.of(part), ImmutableList.of());
  }

  public static ChangelogTask fromJson(JsonNode json, Table table) {
    return new ChangelogTask(
        json.required("ordinal").asInt(),
        json.required("snapshot").asLong(),
        parts(json.required("deleted"), table),
        parts(json.required("inserted"), table),
        DeleteFileJson.read(json.required("onlyHitBy")));
  }

  private static List<DataFileTask> parts(JsonNode array, Table table) {
    return ImmutableList.copyOf(
        Iterables.transform(array, json -> DataFileTask.fromJson(json, table)));
  }

  @Override
  public ObjectNode toJson() {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("ordinal", ordinal).put("snapshot", snapshotId);
    json.putArray("deleted").addAll(Lists.transform(deleted, DataFileTask::toJson));
    json.putArray("inserted").addAll(Lists.transform(inserted, DataFileTask::toJson));
    json.set("onlyHitBy", DeleteFileJson.write(onlyHitBy));
    return json;
  }

  /** A rewrite has to stay whole. */
  @Override
  public List<ChangelogTask> split(long targetSize) {
    if (isRewrite()) {
      return ImmutableList.of(this);
    }
    List<ChangelogTask> changes = new ArrayList<>();
    for (DataFileTask whole : parts()) {
      for (DataFileTask part : whole.split(targetSize)) {
        List<DataFileTask> one = ImmutableList.of(part);
        changes.add(
            inserted.isEmpty()
                ? new ChangelogTask(ordinal, snapshotId, one, inserted, onlyHitBy)
                : new ChangelogTask(ordinal, snapshotId, deleted, one, onlyHitBy));
      }
    }
    return ImmutableList.copyOf(changes);
  }

  @Override
  public List<DataFileTask> parts() {
    return ImmutableList.copyOf(Iterables.concat(deleted, inserted));
  }

  @Override
  public long length() {
    return parts().stream().mapToLong(DataFileTask::length).sum();
  }

  public int ordinal() {
    return ordinal;
  }

  public long snapshotId() {
    return snapshotId;
  }

  boolean isRewrite() {
    return !deleted.isEmpty() && !inserted.isEmpty();
  }

  List<DataFileTask> deleted() {
    return deleted;
  }

  List<DataFileTask> inserted() {
    return inserted;
  }

  /** Unless empty, only the rows that these files delete are part of the change. */
  List<DeleteFile> onlyHitBy() {
    return onlyHitBy;
  }
}
