package io.icefloe.nifi.iceberg11;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.table.OperationSettings;
import io.icefloe.nifi.table.SoundMetrics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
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
import org.apache.iceberg.util.SerializableSupplier;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Iceberg 1.1.0, with workarounds for what it lacks or gets wrong. A bundle on another release
 * leaves out this whole package, and lists its own {@link IcebergLibrary}.
 */
public final class Iceberg11 implements IcebergLibrary {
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
  public boolean hasFormat3() {
    return false;
  }

  @Override
  public Format3 format3() {
    throw Fault.permanent(
        ErrorCode.UNSUPPORTED,
        "this NAR, on Iceberg 1.1, lacks table format 3. To use it, " + USE_LATEST_NAR + ".");
  }

  @Override
  public boolean commitsWithoutLocks() {
    return false;
  }

  @Override
  public MetadataFile parseMetadata(String location, ObjectNode json) {
    return MetadataParser.parse(location, json);
  }

  @Override
  public @Nullable JsonNode initialDefault(NestedField field) {
    return null;
  }

  @Override
  public @Nullable JsonNode writeDefault(NestedField field) {
    return null;
  }

  @Override
  public List<String> partitionStatistics(Table table) {
    return ImmutableList.of();
  }

  @Override
  public org.apache.avro.Schema parseAvroSchema(String json) {
    return new org.apache.avro.Schema.Parser()
        .setValidate(false)
        .setValidateDefaults(false)
        .parse(json);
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
  public boolean copiesBinaryPartitions() {
    return false;
  }

  @Override
  public void replaceFiles(
      Table table,
      Set<DataFile> removed,
      Set<DataFile> added,
      Set<DeleteFile> deletes,
      @Nullable Long sequenceNumber) {
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    deletes.forEach(file -> ADD_DELETE_FILE.invoke(rewrite, file));
    if (sequenceNumber == null) {
      rewrite.rewriteFiles(removed, added).commit();
    } else {
      rewrite.rewriteFiles(removed, added, sequenceNumber).commit();
    }
  }

  /**
   * Before 1.5.0, {@code rewriteManifests} skips the manifests of delete files. So this commits an
   * empty file rewrite instead, with settings that make it merge as few as two manifests.
   */
  @Override
  public void mergeManifests(Table table) {
    OperationSettings.start(table, OperationSettings.MERGE_EVERY_MANIFEST, Table::newRewrite)
        .commit();
  }

  @Override
  public S3FileIO newS3FileIO(
      SerializableSupplier<S3Client> client, Map<String, String> properties) {
    return new MendedS3FileIO(client, new AwsProperties(properties));
  }
}
