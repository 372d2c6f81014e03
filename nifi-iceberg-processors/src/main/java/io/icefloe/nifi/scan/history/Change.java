package io.icefloe.nifi.scan.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.scan.FilePart;
import io.icefloe.nifi.scan.Piece;
import io.icefloe.nifi.scan.deletes.DeleteFileJson;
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
public final class Change implements Piece {
  private final int ordinal;
  private final long snapshotId;
  private final List<FilePart> deleted;
  private final List<FilePart> inserted;
  private final List<DeleteFile> onlyHitBy;

  Change(
      int ordinal,
      long snapshotId,
      List<FilePart> deleted,
      List<FilePart> inserted,
      List<DeleteFile> onlyHitBy) {
    this.ordinal = ordinal;
    this.snapshotId = snapshotId;
    this.deleted = ImmutableList.copyOf(deleted);
    this.inserted = ImmutableList.copyOf(inserted);
    this.onlyHitBy = ImmutableList.copyOf(onlyHitBy);
  }

  /** The live rows of a part, as inserts. */
  public static Change insert(FilePart part, int ordinal, long snapshotId) {
    return new Change(
        ordinal, snapshotId, ImmutableList.of(), ImmutableList.of(part), ImmutableList.of());
  }

  public static Change fromJson(JsonNode json, Table table) {
    return new Change(
        json.required("ordinal").asInt(),
        json.required("snapshot").asLong(),
        parts(json.required("deleted"), table),
        parts(json.required("inserted"), table),
        DeleteFileJson.read(json.required("onlyHitBy")));
  }

  private static List<FilePart> parts(JsonNode array, Table table) {
    return ImmutableList.copyOf(Iterables.transform(array, json -> FilePart.fromJson(json, table)));
  }

  @Override
  public ObjectNode toJson() {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("ordinal", ordinal).put("snapshot", snapshotId);
    json.putArray("deleted").addAll(Lists.transform(deleted, FilePart::toJson));
    json.putArray("inserted").addAll(Lists.transform(inserted, FilePart::toJson));
    json.set("onlyHitBy", DeleteFileJson.write(onlyHitBy));
    return json;
  }

  /** A rewrite has to stay whole. */
  @Override
  public List<Change> split(long targetSize) {
    if (isRewrite()) {
      return ImmutableList.of(this);
    }
    List<Change> changes = new ArrayList<>();
    for (FilePart whole : parts()) {
      for (FilePart part : whole.split(targetSize)) {
        List<FilePart> one = ImmutableList.of(part);
        changes.add(
            inserted.isEmpty()
                ? new Change(ordinal, snapshotId, one, inserted, onlyHitBy)
                : new Change(ordinal, snapshotId, deleted, one, onlyHitBy));
      }
    }
    return ImmutableList.copyOf(changes);
  }

  @Override
  public List<FilePart> parts() {
    return ImmutableList.copyOf(Iterables.concat(deleted, inserted));
  }

  @Override
  public long length() {
    return parts().stream().mapToLong(FilePart::length).sum();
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

  List<FilePart> deleted() {
    return deleted;
  }

  List<FilePart> inserted() {
    return inserted;
  }

  /** Unless empty, only the rows that these files delete are part of the change. */
  List<DeleteFile> onlyHitBy() {
    return onlyHitBy;
  }
}
