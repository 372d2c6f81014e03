package io.icefloe.nifi.compat;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.compat.ManifestEntry.Status;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;

/**
 * Streams the live entries of a manifest. Iceberg's own reader hides an entry's status and, before
 * 1.3.0, its sequence number.
 */
public final class Manifests {
  private static final Status[] STATUSES = Status.values();
  private static final String PARTITION_CLASS = "org.apache.iceberg.PartitionData";
  private static final int SPEC_ID_POSITION =
      DataFile.getType(StructType.of()).fields().indexOf(DataFile.SPEC_ID);

  private Manifests() {}

  public static CloseableIterable<ManifestEntry<DataFile>> data(
      Table table, ManifestFile manifest) {
    return read(table, manifest, DataFile.class, "org.apache.iceberg.GenericDataFile");
  }

  public static CloseableIterable<ManifestEntry<DeleteFile>> deletes(
      Table table, ManifestFile manifest) {
    return read(table, manifest, DeleteFile.class, "org.apache.iceberg.GenericDeleteFile");
  }

  private static <F extends ContentFile<F>> CloseableIterable<ManifestEntry<F>> read(
      Table table, ManifestFile manifest, Class<F> type, String fileClass) {
    StructType partition = Specs.of(table, manifest.partitionSpecId()).partitionType();
    Schema schema =
        new Schema(
            required(0, "status", Types.IntegerType.get()),
            optional(3, "sequence_number", Types.LongType.get()),
            required(2, "data_file", DataFile.getType(partition)));
    CloseableIterable<IndexedRecord> entries =
        Avro.read(table.io().newInputFile(manifest.path()))
            .project(schema)
            .rename("partition", PARTITION_CLASS)
            .rename("r102", PARTITION_CLASS)
            .rename("data_file", fileClass)
            .rename("r2", fileClass)
            .classLoader(DataFile.class.getClassLoader())
            .reuseContainers()
            .build();
    return CloseableIterable.transform(
        CloseableIterable.filter(entries, entry -> status(entry) != Status.DELETED),
        entry -> copy(entry, manifest, type));
  }

  private static Status status(IndexedRecord entry) {
    return STATUSES[(Integer) entry.get(0)];
  }

  private static <F extends ContentFile<F>> ManifestEntry<F> copy(
      IndexedRecord entry, ManifestFile manifest, Class<F> type) {
    F file = type.cast(entry.get(2));
    ((StructLike) file).set(SPEC_ID_POSITION, manifest.partitionSpecId());
    StructLike partition = file.partition();
    for (int i = 0; i < partition.size(); i++) {
      // Iceberg can copy a fixed value only as plain bytes.
      Object value = partition.get(i, Object.class);
      if (value instanceof GenericFixed) {
        partition.set(i, ((GenericFixed) value).bytes());
      }
    }
    Long sequenceNumber = (Long) entry.get(1);
    return new ManifestEntry<>(
        status(entry),
        sequenceNumber == null ? manifest.sequenceNumber() : sequenceNumber,
        file.copy());
  }
}
