package io.icefloe.nifi.table;

import org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Makes Iceberg's own objects for the files and manifests that {@link Manifests} and {@link
 * ManifestLists} read. Their classes and setters are not public, so this goes through Avro's
 * interfaces, by which Iceberg itself fills them.
 */
final class ManifestObjects {
  private static final String DATA_FILE = "org.apache.iceberg.GenericDataFile";
  private static final String DELETE_FILE = "org.apache.iceberg.GenericDeleteFile";
  private static final String PARTITION = "org.apache.iceberg.PartitionData";
  private static final int SPEC_ID_POSITION =
      DataFile.getType(StructType.of()).fields().indexOf(DataFile.SPEC_ID);

  private ManifestObjects() {}

  /** Sets up an Avro reader to give the manifests in a manifest list. */
  static Avro.ReadBuilder manifestListReader(Avro.ReadBuilder reader) {
    return reader
        .project(ManifestFile.schema())
        .rename("manifest_file", GenericManifestFile.class.getName())
        .rename("partitions", GenericPartitionFieldSummary.class.getName())
        .rename("r508", GenericPartitionFieldSummary.class.getName());
  }

  /** Sets up an Avro reader to give each manifest entry's file as a data file or a delete file. */
  static Avro.ReadBuilder manifestReader(Avro.ReadBuilder reader, ManifestContent content) {
    String fileClass = content == ManifestContent.DATA ? DATA_FILE : DELETE_FILE;
    return reader
        .rename("partition", PARTITION)
        .rename("r102", PARTITION)
        .rename("data_file", fileClass)
        .rename("r2", fileClass);
  }

  /**
   * Copies a file out of a manifest entry, which the reader reuses, and sets its spec id to the
   * manifest's.
   */
  static <F extends ContentFile<F>> F copyOfEntry(F file, ManifestFile manifest) {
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

  /** Describes a manifest that is in no manifest list. Its file and row counts are unknown. */
  static ManifestFile unlistedManifest(String path, long length, int specId) {
    // The other constructors insist on counts. This one, meant for Avro, leaves them unknown.
    ManifestFile manifest =
        new GenericManifestFile(AvroSchemaUtil.convert(ManifestFile.schema(), "manifest_file"));
    set(manifest, ManifestFile.PATH, path);
    set(manifest, ManifestFile.LENGTH, length);
    set(manifest, ManifestFile.SPEC_ID, specId);
    return manifest;
  }

  static void set(ManifestFile manifest, NestedField field, Object value) {
    ((StructLike) manifest).set(ManifestFile.schema().columns().indexOf(field), value);
  }
}
