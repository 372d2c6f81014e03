package io.icefloe.nifi.write.files;

import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;

import com.google.common.base.Preconditions;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.SoundMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Writes position and equality delete files, with one file open at a time. Callers should group
 * their deletes by kind, spec and partition, and sort position deletes by path and position. Any
 * other order is still correct, but each break in the order starts another file.
 *
 * <p>In format 3, position deletes become deletion vectors, all in one Puffin file. A data file may
 * have only one vector, so the caller must also pass the positions that were deleted before.
 */
public final class DeleteWriter {
  private static final Schema POSITIONS = DeleteSchemaUtil.pathPosSchema();
  private static final GenericRecord EMPTY_POSITION = GenericRecord.create(POSITIONS);

  private final FileSettings settings;
  private final MetricsConfig keyMetrics;
  private final NewFiles newFiles;
  private final long memory;
  private final List<DeleteFile> written = new ArrayList<>();
  private final boolean writesVectors;
  private @Nullable Format3.VectorWriter vectors;
  private @Nullable Current current;
  private boolean ended;

  public DeleteWriter(Table table, WriteOptions options) {
    this.settings = FileSettings.forDeletes(table.properties(), options);
    this.keyMetrics = MetricsConfig.forTable(table);
    this.newFiles = new NewFiles(table);
    this.memory = options.memory();
    this.writesVectors = FormatVersions.isFormat3(table);
  }

  /**
   * Deletes the row at {@code pos} of the data file at {@code path}, which is in this partition.
   */
  public void position(PartitionSpec spec, StructLike partition, String path, long pos) {
    if (writesVectors) {
      if (vectors == null) {
        vectors = IcebergLibrary.INSTANCE.format3().newVectorWriter(newFiles.nextPuffin());
      }
      vectors.delete(spec, partition, path, pos);
      return;
    }
    if (current != null && current.isPast(path, pos)) {
      closeCurrent();
    }
    Current target = fileFor(spec, partition, POSITIONS);
    target.reach(path, pos);
    Record delete = EMPTY_POSITION.copy();
    delete.set(0, path);
    delete.set(1, pos);
    add(target, delete);
  }

  /**
   * Writes an equality delete, which deletes the rows of earlier commits that have this key.
   *
   * <p>The file holds only the columns of {@code keySchema}. If it held others, a filter on one of
   * them could prune the delete file, and the deleted row would reappear.
   */
  public void equality(PartitionSpec spec, StructLike partition, Schema keySchema, Record key) {
    if (settings.format() == FileFormat.ORC) {
      OrcTimestamps.check(key);
    }
    add(fileFor(spec, partition, keySchema), key);
  }

  /** Closes the last file and returns them all. If this throws, call {@link #abort}. */
  public List<DeleteFile> finish() {
    Preconditions.checkState(!ended, "The writer has ended");
    ended = true;
    closeCurrent();
    if (vectors != null) {
      try {
        written.addAll(vectors.finish());
      } catch (IOException e) {
        throw new UncheckedIOException("Could not write deletion vectors", e);
      }
    }
    return new ArrayList<>(written);
  }

  /** Deletes every file written, also after {@link #finish}. Never throws. */
  public void abort() {
    ended = true;
    if (current != null) {
      current.file.abandon();
      current = null;
    }
    newFiles.deleteAll();
  }

  private Current fileFor(PartitionSpec spec, StructLike partition, Schema schema) {
    Preconditions.checkState(!ended, "The writer has ended");
    if (current == null || !current.isFor(spec, partition, schema)) {
      closeCurrent();
      current = new Current(spec, partition, schema);
    }
    return current;
  }

  private void add(Current target, Record delete) {
    target.file.add(delete);
    if (target.file.isFull()) {
      closeCurrent();
    }
  }

  private void closeCurrent() {
    if (current != null) {
      written.add(current.close());
      current = null;
    }
  }

  private final class Current {
    final OpenFile file;
    private final PartitionSpec spec;
    private final @Nullable StructLike partition;
    private final Comparator<StructLike> partitions;
    private final Schema schema;
    private @Nullable String firstPath;
    private String lastPath = "";
    private long lastPos;

    Current(PartitionSpec spec, StructLike partition, Schema schema) {
      this.spec = spec;
      this.partition = spec.isUnpartitioned() ? null : DataFiles.copy(spec, partition);
      this.partitions = Comparators.forType(spec.partitionType());
      this.schema = schema;
      MetricsConfig metrics = POSITIONS.sameSchema(schema) ? SoundMetrics.FULL : keyMetrics;
      this.file =
          new AppenderFactory(schema, settings, metrics)
              .open(newFiles.next(spec, partition, settings.format()), memory);
    }

    boolean isFor(PartitionSpec otherSpec, StructLike otherPartition, Schema otherSchema) {
      return spec.specId() == otherSpec.specId()
          && schema.asStruct().equals(otherSchema.asStruct())
          && (partition == null || partitions.compare(partition, otherPartition) == 0);
    }

    boolean isPast(String path, long pos) {
      return path.equals(lastPath)
          ? pos < lastPos
          : Comparators.charSequences().compare(path, lastPath) < 0;
    }

    void reach(String path, long pos) {
      if (firstPath == null) {
        firstPath = path;
      }
      lastPath = path;
      lastPos = pos;
    }

    DeleteFile close() {
      file.close();
      FileMetadata.Builder builder =
          FileMetadata.deleteFileBuilder(spec)
              .withPath(file.location())
              .withFormat(settings.format())
              .withFileSizeInBytes(file.length());
      if (partition != null) {
        builder.withPartition(partition);
      }
      if (firstPath != null) {
        return builder.ofPositionDeletes().withMetrics(withPathBounds(firstPath)).build();
      }
      int[] keyIds = schema.columns().stream().mapToInt(Types.NestedField::fieldId).toArray();
      return builder.ofEqualityDeletes(keyIds).withMetrics(file.metrics()).build();
    }

    /**
     * Sets the first and last data file paths, untruncated, as the bounds of the path column, so
     * that readers can skip this delete file for other data files. The writers' own bounds will not
     * do: Avro reports none, and ORC none for long values.
     */
    private Metrics withPathBounds(String first) {
      Metrics metrics = file.metrics();
      return new Metrics(
          metrics.recordCount(),
          metrics.columnSizes(),
          metrics.valueCounts(),
          metrics.nullValueCounts(),
          metrics.nanValueCounts(),
          withPath(metrics.lowerBounds(), first),
          withPath(metrics.upperBounds(), lastPath));
    }
  }

  private static Map<Integer, ByteBuffer> withPath(
      @Nullable Map<Integer, ByteBuffer> bounds, String path) {
    Map<Integer, ByteBuffer> all = bounds == null ? new HashMap<>() : new HashMap<>(bounds);
    all.put(DELETE_FILE_PATH.fieldId(), Conversions.toByteBuffer(DELETE_FILE_PATH.type(), path));
    return all;
  }
}
