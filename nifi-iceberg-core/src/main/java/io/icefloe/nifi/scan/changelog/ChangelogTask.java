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
 * A unit of one commit's changelog that can be read by itself, on any node. It is one of:
 *
 * <ul>
 *   <li>the live rows of a data file that the commit added or removed;
 *   <li>the rows of a kept data file that match delete files which the commit added or removed;
 *   <li>a rewrite: removed and added data files, less the rows that they have in common.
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

  /** A task that reports the live rows of a data file as inserts. */
  public static ChangelogTask insert(DataFileTask file, int ordinal, long snapshotId) {
    return new ChangelogTask(
        ordinal, snapshotId, ImmutableList.of(), ImmutableList.of(file), ImmutableList.of());
  }

  public static ChangelogTask fromJson(JsonNode json, Table table) {
    return new ChangelogTask(
        json.required("ordinal").asInt(),
        json.required("snapshot").asLong(),
        readFiles(json.required("deleted"), table),
        readFiles(json.required("inserted"), table),
        DeleteFileJson.read(json.required("onlyHitBy")));
  }

  private static List<DataFileTask> readFiles(JsonNode array, Table table) {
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

  /** A rewrite is never split, because its removed and added rows must be compared together. */
  @Override
  public List<ChangelogTask> split(long targetSize) {
    if (isRewrite()) {
      return ImmutableList.of(this);
    }
    List<ChangelogTask> changes = new ArrayList<>();
    for (DataFileTask whole : files()) {
      for (DataFileTask file : whole.split(targetSize)) {
        List<DataFileTask> one = ImmutableList.of(file);
        changes.add(
            inserted.isEmpty()
                ? new ChangelogTask(ordinal, snapshotId, one, inserted, onlyHitBy)
                : new ChangelogTask(ordinal, snapshotId, deleted, one, onlyHitBy));
      }
    }
    return ImmutableList.copyOf(changes);
  }

  @Override
  public List<DataFileTask> files() {
    return ImmutableList.copyOf(Iterables.concat(deleted, inserted));
  }

  @Override
  public long length() {
    return files().stream().mapToLong(DataFileTask::length).sum();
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

  /** If this is not empty, the task reports only the rows that these delete files match. */
  List<DeleteFile> onlyHitBy() {
    return onlyHitBy;
  }
}
