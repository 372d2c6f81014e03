package io.icefloe.nifi.verify;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.FrozenOperations;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.write.files.DeleteWriter;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;

/** Finds out, without touching a table, whether every write to it would fail. */
public final class WriteChecks {
  private static final Schema ONE_COLUMN =
      new Schema(Types.NestedField.required(1, "trial", Types.LongType.get()));

  private WriteChecks() {}

  /** Throws if the table's metadata holds something that makes it read-only here. */
  public static void requireCommittable(Table table) {
    String file = metadata(table).metadataFileLocation();
    if (file != null) {
      MetadataFile.read(table.io().newInputFile(file)).checkWritable();
    }
  }

  /**
   * Throws if the table's layout or properties rule out new files. The libraries read dozens of
   * properties, and find a codec missing only when they use it. So this writes one row with those
   * properties into a temporary folder, and prepares a commit of it there.
   *
   * @param withDeletes whether to try a delete file too, where the table's format has them
   */
  public static void requireWritable(Table table, WriteOptions options, boolean withDeletes) {
    try (ScratchFileIO io = new ScratchFileIO()) {
      // A writer checks the partitioning and the sort order before it opens a file.
      new TableWriter(table, options).abort();
      Table scratch = scratchTable(table, io);
      append(scratch, options);
      if (withDeletes && metadata(table).formatVersion() > 1) {
        delete(scratch, options);
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      Fault fault = Fault.of(e);
      if (!fault.isUnexpected()) {
        throw fault;
      }
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a trial write with the table's properties failed ("
              + Fault.describe(Throwables.getRootCause(e))
              + "). Check the file format, the codec and the other write.* and commit.* properties.",
          e);
    }
  }

  private static Table scratchTable(Table table, FileIO io) {
    Map<String, String> properties =
        Maps.filterKeys(
            table.properties(),
            key -> !key.startsWith(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX));
    TableMetadata metadata =
        TableMetadata.newTableMetadata(
            ONE_COLUMN, PartitionSpec.unpartitioned(), "/trial", properties);
    TableMetadataParser.getFileExtension(
        metadata.property(
            TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT));
    return new BaseTable(new FrozenOperations(io, metadata), table.name());
  }

  private static void append(Table scratch, WriteOptions options) {
    Record row = GenericRecord.create(ONE_COLUMN);
    row.set(0, 0L);
    TableWriter writer = new TableWriter(scratch, options);
    try {
      writer.write(row);
      AppendFiles append = scratch.newTransaction().newAppend();
      writer.finish().forEach(append::appendFile);
      append.commit();
    } finally {
      writer.abort();
    }
  }

  private static void delete(Table scratch, WriteOptions options) {
    DeleteWriter writer = new DeleteWriter(scratch, options);
    try {
      writer.position(scratch.spec(), GenericRecord.create(Types.StructType.of()), "trial", 0);
      writer.finish();
    } finally {
      writer.abort();
    }
  }

  private static TableMetadata metadata(Table table) {
    return ((HasTableOperations) table).operations().current();
  }
}
