package io.icefloe.nifi.scan.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Iterables;
import com.google.common.collect.Ordering;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.deletes.DeleteFileJson;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.table.Specs;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;

/**
 * A range of bytes of a data file, with all that is needed to read its live rows. It is immutable
 * and small: it has no statistics, and shares its delete files with the rest of its plan.
 */
public final class DataFileTask implements ScanTask {
  private static final long[] NO_OFFSETS = {};

  /** Most files of a table have values in the same columns, so they can share one set. */
  private static final Interner<Set<Integer>> FIELD_SETS = Interners.newWeakInterner();

  private final String path;
  private final FileFormat format;
  private final long fileSize;
  private final long recordCount;
  private final long sequenceNumber;
  private final @Nullable Long firstRowId;
  private final PartitionValue partition;
  private final long start;
  private final long length;
  private final long[] offsets;
  private final List<DeleteFile> deletes;
  private final Set<Integer> fieldsWithValues;
  private final @Nullable CheckedFile fetched;

  private DataFileTask(
      DataFile file,
      PartitionSpec spec,
      long sequenceNumber,
      @Nullable Long firstRowId,
      List<DeleteFile> deletes) {
    this.path = file.path().toString();
    this.format = file.format();
    this.fileSize = file.fileSizeInBytes();
    this.recordCount = file.recordCount();
    this.sequenceNumber = sequenceNumber;
    this.firstRowId = firstRowId;
    this.partition = new PartitionValue(spec, file.partition());
    this.start = 0;
    this.length = fileSize;
    this.offsets = trusted(file.splitOffsets(), fileSize);
    this.deletes = deletes;
    this.fieldsWithValues = FIELD_SETS.intern(TrustedStats.fieldsWithValues(file));
    this.fetched = null;
  }

  private DataFileTask(DataFileTask whole, long start, long end) {
    this(whole, start, end, null);
  }

  private DataFileTask(DataFileTask whole, long start, long end, @Nullable CheckedFile fetched) {
    this.path = whole.path;
    this.format = whole.format;
    this.fileSize = whole.fileSize;
    this.recordCount = whole.recordCount;
    this.sequenceNumber = whole.sequenceNumber;
    this.firstRowId = whole.firstRowId;
    this.partition = whole.partition;
    this.start = start;
    this.length = end - start;
    this.offsets = whole.offsets;
    this.deletes = whole.deletes;
    this.fieldsWithValues = whole.fieldsWithValues;
    this.fetched = fetched;
  }

  private DataFileTask(JsonNode json, Table table) {
    this.path = json.required("path").asText();
    this.format = FileFormat.valueOf(json.required("format").asText());
    this.fileSize = json.required("size").asLong();
    this.recordCount = json.required("records").asLong();
    this.sequenceNumber = json.required("sequence").asLong();
    this.firstRowId = json.has("firstRowId") ? json.get("firstRowId").asLong() : null;
    this.partition =
        PartitionValue.fromJson(
            json.required("partition"), Specs.of(table, json.required("spec").asInt()));
    this.start = json.required("start").asLong();
    this.length = json.required("length").asLong();
    this.offsets = NO_OFFSETS;
    this.deletes = DeleteFileJson.read(json.required("deletes"));
    this.fieldsWithValues = ImmutableSet.of();
    this.fetched = null;
  }

  /** The whole of a planned file. */
  public static DataFileTask of(PlannedFile planned) {
    return new DataFileTask(
        planned.file(),
        planned.spec(),
        planned.sequenceNumber(),
        planned.firstRowId(),
        planned.deletes());
  }

  /** The whole of a file that no snapshot holds yet, so that no delete applies to it. */
  public static DataFileTask uncommitted(Table table, DataFile file) {
    return new DataFileTask(
        file, Specs.of(table, file.specId()), Long.MAX_VALUE, null, ImmutableList.of());
  }

  public static DataFileTask fromJson(JsonNode json, Table table) {
    return new DataFileTask(json, table);
  }

  @Override
  public ObjectNode toJson() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("path", path)
            .put("format", format.name())
            .put("size", fileSize)
            .put("records", recordCount)
            .put("sequence", sequenceNumber)
            .put("start", start)
            .put("length", length)
            .put("spec", spec().specId());
    if (firstRowId != null) {
      json.put("firstRowId", firstRowId);
    }
    json.set("partition", partition.toJson());
    json.set("deletes", DeleteFileJson.write(deletes));
    return json;
  }

  /**
   * The row group offsets, or none if they are implausible. Iceberg 1.4.0 could store another
   * file's offsets, and some writers store an empty list.
   */
  private static long[] trusted(@Nullable List<Long> offsets, long fileSize) {
    boolean plausible =
        offsets != null
            && !offsets.isEmpty()
            && Ordering.<Long>natural().isStrictlyOrdered(offsets)
            && Iterables.getLast(offsets) < fileSize;
    return plausible ? Longs.toArray(offsets) : NO_OFFSETS;
  }

  /**
   * Cuts this task into adjacent tasks of about {@code targetSize} bytes, between row groups where
   * those are known. The tasks cover every byte, so wrong offsets cannot lose a row.
   */
  @Override
  public List<DataFileTask> split(long targetSize) {
    if (length <= targetSize) {
      return ImmutableList.of(this);
    }
    List<DataFileTask> tasks = new ArrayList<>();
    long end = start + length;
    long from = start;
    if (offsets.length == 0) {
      for (; end - from > targetSize; from += targetSize) {
        tasks.add(new DataFileTask(this, from, from + targetSize));
      }
    }
    for (int i = 1; i < offsets.length && offsets[i] < end; i++) {
      long groupEnd = i + 1 < offsets.length ? offsets[i + 1] : end;
      if (offsets[i] > from && groupEnd - from > targetSize) {
        tasks.add(new DataFileTask(this, from, offsets[i]));
        from = offsets[i];
      }
    }
    tasks.add(new DataFileTask(this, from, end));
    return ImmutableList.copyOf(tasks);
  }

  @Override
  public List<DataFileTask> files() {
    return ImmutableList.of(this);
  }

  @Override
  public long bytesToFetch() {
    return CheckedFile.isWorthFetching(path, fileSize) ? fileSize : 0;
  }

  @Override
  public DataFileTask fetch(Table table) {
    CheckedFile file = open(table);
    file.fetch();
    return new DataFileTask(this, start, start + length, file);
  }

  CheckedFile open(Table table) {
    return fetched != null ? fetched : CheckedFile.listedIn(table, path, fileSize);
  }

  public String path() {
    return path;
  }

  public FileFormat format() {
    return format;
  }

  public long fileSize() {
    return fileSize;
  }

  /** The rows stored in the whole file, deleted ones included. */
  public long recordCount() {
    return recordCount;
  }

  /** The file's data sequence number. */
  public long sequenceNumber() {
    return sequenceNumber;
  }

  /** The id of the file's first row, or null if its rows have no {@link RowLineage} yet. */
  public @Nullable Long firstRowId() {
    return firstRowId;
  }

  public PartitionSpec spec() {
    return partition.spec();
  }

  public PartitionValue partition() {
    return partition;
  }

  public long start() {
    return start;
  }

  @Override
  public long length() {
    return length;
  }

  /** The fields for which the manifest counts values. Empty for a task that was read from JSON. */
  Set<Integer> fieldsWithValues() {
    return fieldsWithValues;
  }

  public List<DeleteFile> deletes() {
    return deletes;
  }

  @Override
  public String toString() {
    return path + " [" + start + ", " + (start + length) + ")";
  }
}
