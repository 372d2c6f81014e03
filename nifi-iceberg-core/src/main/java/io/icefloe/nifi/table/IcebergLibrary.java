package io.icefloe.nifi.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Everything that depends on which release of Iceberg is on the class path. The rest of the code
 * asks here for what it needs, and never for a version. The one implementation in a bundle is
 * listed in {@code META-INF/services}, and no other class may refer to it.
 */
public interface IcebergLibrary {
  IcebergLibrary INSTANCE =
      Iterables.getOnlyElement(
          ServiceLoader.load(IcebergLibrary.class, IcebergLibrary.class.getClassLoader()));

  /**
   * Parses a table's metadata, and finds out whether a commit would keep all of it. May change the
   * JSON.
   */
  MetadataFile parseMetadata(String location, ObjectNode json);

  /**
   * The JSON of each column's {@code initial-default}, in an object whose keys are the field ids.
   */
  JsonNode initialDefaults(Table table);

  /** Sets up an Avro reader to give the {@link ManifestFile}s in a manifest list. */
  Avro.ReadBuilder manifestListReader(Avro.ReadBuilder reader);

  /** Sets up an Avro reader to give each manifest entry's file as a data file or a delete file. */
  Avro.ReadBuilder manifestReader(Avro.ReadBuilder reader, ManifestContent content);

  /**
   * Copies a file out of a manifest entry, which the reader reuses, and sets its spec id to the
   * manifest's.
   */
  <F extends ContentFile<F>> F copyOfEntry(F file, ManifestFile manifest);

  /** Describes a manifest that is in no manifest list. Its file and row counts are unknown. */
  ManifestFile unlistedManifest(String path, long length, int specId);

  /**
   * Sets a field of a manifest's description. This is for format version 1 snapshots that have no
   * manifest list, and so give only the paths of their manifests.
   */
  void setManifestField(ManifestFile manifest, NestedField field, Object value);

  /** Opens the library's own writer, which collects full metrics, on a file of any storage. */
  FileAppender<Record> newAppender(
      OutputFile file, FileFormat format, Schema schema, Map<String, String> properties)
      throws IOException;

  /** Turns a row into what {@link #newAppender} takes for this format. */
  UnaryOperator<Record> rowsForAppender(FileFormat format, Schema schema);

  /** Throws a fault if files of this spec cannot be added to a table. */
  void checkWritable(PartitionSpec spec);

  /** Throws a fault if the table's files cannot be removed or replaced safely. */
  void checkRewritable(Table table);

  /** Starts an append that merges manifests only where that is safe. */
  AppendFiles newAppend(Table table);

  /** Starts a row delta that merges manifests only where that is safe. */
  RowDelta newRowDelta(Table table);

  /** Adds delete files to a rewrite that removes none. */
  void addDeleteFiles(RewriteFiles rewrite, Set<DeleteFile> deletes);

  /** Commits a snapshot that merges the small manifests, of data and of delete files. */
  void mergeManifests(Table table);
}
