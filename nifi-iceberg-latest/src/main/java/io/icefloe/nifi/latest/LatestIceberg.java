package io.icefloe.nifi.latest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.table.OperationSettings;
import io.icefloe.nifi.table.SoundMetrics;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.LeafMapper;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.avro.NameValidator;
import org.apache.iceberg.BaseRowDelta;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.SerializableSupplier;
import software.amazon.awssdk.services.s3.S3Client;

/** Current Iceberg. The default NAR has the package {@code iceberg11} in place of this one. */
public final class LatestIceberg implements IcebergLibrary {
  private final Format3 format3 = new LatestFormat3();

  @Override
  public boolean hasFormat3() {
    return true;
  }

  @Override
  public Format3 format3() {
    return format3;
  }

  @Override
  public boolean commitsWithoutLocks() {
    return true;
  }

  @Override
  public MetadataFile parseMetadata(String location, ObjectNode json) {
    return LatestMetadata.parse(location, json);
  }

  @Override
  public @Nullable JsonNode initialDefault(NestedField field) {
    return json(field, field.initialDefault());
  }

  @Override
  public @Nullable JsonNode writeDefault(NestedField field) {
    return json(field, field.writeDefault());
  }

  private static @Nullable JsonNode json(NestedField field, @Nullable Object value) {
    return value == null
        ? null
        : JsonUtil.parse(SingleValueParser.toJson(field.type(), value), json -> json);
  }

  @Override
  public List<String> partitionStatistics(Table table) {
    return table.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path).toList();
  }

  @Override
  public org.apache.avro.Schema parseAvroSchema(String json) {
    return new org.apache.avro.Schema.Parser(NameValidator.NO_VALIDATION)
        .setValidateDefaults(false)
        .parse(json);
  }

  @Override
  public FileAppender<Record> newAppender(
      OutputFile file, FileFormat format, Schema schema, Map<String, String> properties)
      throws IOException {
    return switch (format) {
      case PARQUET ->
          Parquet.write(file)
              .schema(schema)
              .setAll(properties)
              .metricsConfig(SoundMetrics.FULL)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      case ORC ->
          ORC.write(file)
              .schema(storableInOrc(schema))
              .setAll(properties)
              .metricsConfig(SoundMetrics.FULL)
              .createWriterFunc(GenericOrcWriter::buildWriter)
              .build();
      case AVRO ->
          Avro.write(file)
              .schema(schema)
              .setAll(properties)
              .metricsConfig(SoundMetrics.FULL)
              .createWriterFunc(DataWriter::create)
              .build();
      default -> throw new IllegalArgumentException("Not a format for rows: " + format);
    };
  }

  private static Schema storableInOrc(Schema schema) {
    Type unstorable =
        TypeUtil.find(
            schema, type -> TypeKind.of(type) == TypeKind.GEOSPATIAL || type.isVariantType());
    if (unstorable != null) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "Iceberg cannot write the type "
              + unstorable
              + " to ORC files. Set File Format to Parquet or Avro.");
    }
    return schema;
  }

  @Override
  public UnaryOperator<Record> rowsForAppender(FileFormat format, Schema schema) {
    return LeafMapper.of(
        schema, TypeKind.VARIANT, value -> VariantBytes.decode((EncodedVariant) value));
  }

  @Override
  public S3FileIO newS3FileIO(
      SerializableSupplier<S3Client> client, Map<String, String> properties) {
    // This parses the properties now, which the storage would do only at its first use.
    if (new S3FileIOProperties(properties).isS3AnalyticsAcceleratorEnabled()) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED, "S3's analytics accelerator is not bundled. Remove its property.");
    }
    // Only the accelerator asks for the second client. Without a supplier for it, Iceberg would set
    // up its own factory, which needs the SDKs of other services.
    S3FileIO io =
        new S3FileIO(
            client,
            () -> {
              throw new UnsupportedOperationException("There is no asynchronous client");
            });
    io.initialize(properties);
    return io;
  }

  @Override
  public boolean copiesBinaryPartitions() {
    return true;
  }

  @Override
  public void replaceFiles(
      Table table,
      Set<DataFile> removed,
      Set<DataFile> added,
      Set<DeleteFile> deletes,
      @Nullable Long sequenceNumber) {
    RowDelta replace =
        new Replace(table, sequenceNumber)
            .validateFromSnapshot(table.currentSnapshot().snapshotId())
            .validateDeletedFiles();
    removed.forEach(replace::removeRows);
    added.forEach(replace::addRows);
    deletes.forEach(replace::addDeletes);
    replace.commit();
  }

  /**
   * Iceberg's {@code rewriteManifests} regroups only the manifests of data files, so this commits
   * an empty change that merges them all.
   */
  @Override
  public void mergeManifests(Table table) {
    OperationSettings.start(
            table, OperationSettings.MERGE_EVERY_MANIFEST, view -> new Replace(view, null))
        .commit();
  }

  /**
   * A snapshot that changes files but no rows. Iceberg's own rewrite refuses to add delete files
   * unless it also removes some, which is not so when a compaction carries concurrent deletes over
   * to its new files.
   */
  private static final class Replace extends BaseRowDelta {
    private boolean removesUncountedRows;

    Replace(Table table, @Nullable Long sequenceNumber) {
      super(table.name(), ((HasTableOperations) table).operations());
      if (sequenceNumber != null) {
        setNewDataFilesDataSequenceNumber(sequenceNumber);
      }
    }

    @Override
    public RowDelta removeRows(DataFile file) {
      removesUncountedRows |= file.recordCount() < 0;
      return super.removeRows(file);
    }

    /**
     * Iceberg refuses a rewrite whose summary adds more rows than it removes. Some imported files
     * have a record count of -1, so all that is known of them is that they held the added rows.
     */
    @Override
    protected Map<String, String> summary() {
      Map<String, String> summary = new HashMap<>(super.summary());
      if (removesUncountedRows) {
        summary.put(
            SnapshotSummary.DELETED_RECORDS_PROP,
            summary.getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0"));
      }
      return summary;
    }

    @Override
    protected String operation() {
      return DataOperations.REPLACE;
    }
  }
}
