package io.icefloe.nifi.iceberg11;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.parquet.ParquetUuidRows;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.table.SoundMetrics;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Iceberg 1.1.0, with workarounds for what it lacks or gets wrong. A bundle on another release
 * leaves out this whole package, and lists its own {@link IcebergLibrary}.
 */
public final class Iceberg11 implements IcebergLibrary {
  private static final String DATA_FILE = "org.apache.iceberg.GenericDataFile";
  private static final String DELETE_FILE = "org.apache.iceberg.GenericDeleteFile";
  private static final String PARTITION = "org.apache.iceberg.PartitionData";
  private static final int SPEC_ID_POSITION =
      DataFile.getType(StructType.of()).fields().indexOf(DataFile.SPEC_ID);

  /**
   * A hidden method that adds a delete file to a rewrite. The table format allows a rewrite to add
   * delete files without removing any, but the public API does not.
   */
  private static final DynMethods.UnboundMethod ADD_DELETE_FILE =
      DynMethods.builder("add")
          .loader(Table.class.getClassLoader())
          .hiddenImpl("org.apache.iceberg.MergingSnapshotProducer", DeleteFile.class)
          .build();

  @Override
  public MetadataFile parseMetadata(String location, ObjectNode json) {
    return MetadataParser.parse(location, json);
  }

  @Override
  public JsonNode initialDefaults(Table table) {
    return MetadataParser.initialDefaults(table);
  }

  @Override
  public Avro.ReadBuilder manifestListReader(Avro.ReadBuilder reader) {
    return reader
        .project(ManifestFile.schema())
        .rename("manifest_file", GenericManifestFile.class.getName())
        .rename("partitions", GenericPartitionFieldSummary.class.getName())
        .rename("r508", GenericPartitionFieldSummary.class.getName());
  }

  @Override
  public Avro.ReadBuilder manifestReader(Avro.ReadBuilder reader, ManifestContent content) {
    String fileClass = content == ManifestContent.DATA ? DATA_FILE : DELETE_FILE;
    return reader
        .rename("partition", PARTITION)
        .rename("r102", PARTITION)
        .rename("data_file", fileClass)
        .rename("r2", fileClass);
  }

  @Override
  public <F extends ContentFile<F>> F copyOfEntry(F file, ManifestFile manifest) {
    ((StructLike) file).set(SPEC_ID_POSITION, manifest.partitionSpecId());
    StructLike partition = file.partition();
    for (int i = 0; i < partition.size(); i++) {
      // Iceberg can copy a fixed value only as plain bytes.
      Object value = partition.get(i, Object.class);
      if (value instanceof GenericFixed) {
        partition.set(i, ((GenericFixed) value).bytes());
      }
    }
    return file.copy();
  }

  @Override
  public ManifestFile unlistedManifest(String path, long length, int specId) {
    // The other constructors insist on counts. This one, meant for Avro, leaves them unknown.
    ManifestFile manifest =
        new GenericManifestFile(AvroSchemaUtil.convert(ManifestFile.schema(), "manifest_file"));
    setManifestField(manifest, ManifestFile.PATH, path);
    setManifestField(manifest, ManifestFile.LENGTH, length);
    setManifestField(manifest, ManifestFile.SPEC_ID, specId);
    return manifest;
  }

  @Override
  public void setManifestField(ManifestFile manifest, NestedField field, Object value) {
    ((StructLike) manifest).set(ManifestFile.schema().columns().indexOf(field), value);
  }

  @Override
  public FileAppender<Record> newAppender(
      OutputFile file, FileFormat format, Schema schema, Map<String, String> properties)
      throws IOException {
    switch (format) {
      case PARQUET:
        return Parquet.write(file)
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(GenericParquetWriter::buildWriter)
            .build();
      case ORC:
        return ORC.write(OrcOutput.of(file))
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(GenericOrcWriter::buildWriter)
            .build();
      case AVRO:
        return Avro.write(file)
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(DataWriter::create)
            .build();
      default:
        throw new IllegalArgumentException("Not a format for rows: " + format);
    }
  }

  /** Before 1.11.0, the Parquet writer takes a UUID only as bytes. */
  @Override
  public UnaryOperator<Record> rowsForAppender(FileFormat format, Schema schema) {
    return format == FileFormat.PARQUET ? ParquetUuidRows.toBytes(schema) : row -> row;
  }

  @Override
  public void checkWritable(PartitionSpec spec) {
    BinaryPartitions.checkWritable(spec);
  }

  @Override
  public void checkRewritable(Table table) {
    BinaryPartitions.checkRewritable(table);
  }

  @Override
  public AppendFiles newAppend(Table table) {
    return mergingWhereSafe(table, Table::newAppend);
  }

  @Override
  public RowDelta newRowDelta(Table table) {
    return mergingWhereSafe(table, Table::newRowDelta);
  }

  @Override
  public void addDeleteFiles(RewriteFiles rewrite, Set<DeleteFile> deletes) {
    deletes.forEach(file -> ADD_DELETE_FILE.invoke(rewrite, file));
  }

  /**
   * Before 1.5.0, {@code rewriteManifests} skips the manifests of delete files. So this commits an
   * empty file rewrite instead, with settings that make it merge as few as two manifests.
   */
  @Override
  public void mergeManifests(Table table) {
    OperationSettings.start(
            table,
            ImmutableMap.of(
                TableProperties.MANIFEST_MERGE_ENABLED,
                "true",
                TableProperties.MANIFEST_MIN_MERGE_COUNT,
                "2"),
            Table::newRewrite)
        .commit();
  }

  private static <T> T mergingWhereSafe(Table table, Function<Table, T> operation) {
    return BinaryPartitions.mayMergeManifests(table)
        ? operation.apply(table)
        : OperationSettings.start(
            table, ImmutableMap.of(TableProperties.MANIFEST_MERGE_ENABLED, "false"), operation);
  }
}
