package io.icefloe.nifi.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SerializableSupplier;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Everything that depends on which release of Iceberg is on the class path. The rest of the code
 * asks here for what it needs, and never for a version. The one implementation in a bundle is
 * listed in {@code META-INF/services}, and no other class may refer to it.
 */
public interface IcebergLibrary {
  IcebergLibrary INSTANCE =
      Iterables.getOnlyElement(
          ServiceLoader.load(IcebergLibrary.class, IcebergLibrary.class.getClassLoader()));

  /** The end of a message that refuses what only the other NAR can do. */
  String USE_LATEST_NAR =
      "install nifi-iceberg-latest-nar, which needs Java 17, in place of this NAR";

  boolean hasFormat3();

  /** Throws a fault unless {@link #hasFormat3}. */
  Format3 format3();

  /** Whether the release's writers agree on how to commit to a Hive metastore without its lock. */
  boolean commitsWithoutLocks();

  /**
   * Parses a table's metadata, and finds out whether a commit would keep all of it. May change the
   * JSON.
   */
  MetadataFile parseMetadata(String location, ObjectNode json);

  /** The JSON of a field's {@code initial-default}, or null if the schema holds none. */
  @Nullable
  JsonNode initialDefault(NestedField field);

  /** The JSON of a field's {@code write-default}, or null if the schema holds none. */
  @Nullable
  JsonNode writeDefault(NestedField field);

  /** The locations of the files of partition statistics. */
  List<String> partitionStatistics(Table table);

  /**
   * Parses as leniently as Avro reads the header of a file. Each release brings its own Avro, and
   * they differ in how to ask for that.
   */
  org.apache.avro.Schema parseAvroSchema(String json);

  /** Opens the library's own writer, which collects full metrics, on a file of any storage. */
  FileAppender<Record> newAppender(
      OutputFile file, FileFormat format, Schema schema, Map<String, String> properties)
      throws IOException;

  /** Turns a row into what {@link #newAppender} takes for this format. */
  UnaryOperator<Record> rowsForAppender(FileFormat format, Schema schema);

  /**
   * Iceberg's own S3 storage, on a client that is asked for at its first use. Throws if a property
   * has a value that Iceberg does not allow.
   */
  S3FileIO newS3FileIO(SerializableSupplier<S3Client> client, Map<String, String> properties);

  /** Whether the copy of a manifest has the right bounds for a partition field of type binary. */
  boolean copiesBinaryPartitions();

  /**
   * Commits a snapshot that replaces data files with others of the same rows. The caller has
   * checked the removed files against the current snapshot.
   *
   * @param deletes delete files for the added data files
   * @param sequenceNumber the data sequence number of the added files, or null for the new
   *     snapshot's
   */
  void replaceFiles(
      Table table,
      Set<DataFile> removed,
      Set<DataFile> added,
      Set<DeleteFile> deletes,
      @Nullable Long sequenceNumber);

  /** Commits a snapshot that merges the small manifests, of data and of delete files. */
  void mergeManifests(Table table);
}
