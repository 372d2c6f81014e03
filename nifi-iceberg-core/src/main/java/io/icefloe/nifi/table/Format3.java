package io.icefloe.nifi.table;

import io.icefloe.nifi.table.types.EncodedVariant;
import java.io.IOException;
import java.util.List;
import java.util.function.LongConsumer;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Type;
import org.apache.parquet.schema.GroupType;

/**
 * What table format 3 needs from Iceberg. Shared code is also compiled against a release that lacks
 * these classes, so it reaches them only through this interface.
 */
public interface Format3 {
  /** The id from which a manifest's new data files number their rows; null before format 3. */
  @Nullable
  Long firstRowId(ManifestFile manifest);

  /** The id of a file's first row, or null if the file inherits it from its manifest. */
  @Nullable
  Long firstRowId(ContentFile<?> file);

  DeletionVector deletionVector(DeleteFile file);

  /** Makes the delete file that is being built stand for a vector. */
  void describe(FileMetadata.Builder file, DeletionVector vector);

  /** Decodes a vector's bytes. Throws if their checksum or their number of positions is wrong. */
  void forEachPosition(DeleteFile vector, byte[] bytes, LongConsumer action);

  /** Starts a Puffin file of vectors. */
  VectorWriter newVectorWriter(OutputFile file);

  /** Removes a vector, in the commit that adds the next one for its data file. */
  void removeVector(RowDelta delta, DeleteFile vector);

  /**
   * The literal by which an expression compares a nanosecond timestamp. A plain long would be taken
   * for microseconds.
   */
  Object nanosLiteral(long nanos);

  Type variantType();

  /**
   * Encodes maps with string keys, lists, and the scalars that a row can hold.
   *
   * @throws IllegalArgumentException with the reason as a predicate, if a variant cannot hold the
   *     value
   */
  EncodedVariant toVariant(@Nullable Object value);

  String toJson(EncodedVariant variant);

  /**
   * Puts together a variant that Parquet stores in parts, which is called shredding.
   *
   * @param parts the content of {@code stored}: an array for a group, a list for a repeated field,
   *     and Parquet's physical value for a primitive
   */
  EncodedVariant unshred(GroupType stored, Object[] parts);

  /** Whether bytes are a geometry in ISO well-known binary. */
  boolean isWkb(byte[] bytes);

  /** Collects deleted positions in any order, and writes one vector for each data file. */
  interface VectorWriter {
    void delete(PartitionSpec spec, StructLike partition, String dataFile, long position);

    List<DeleteFile> finish() throws IOException;
  }
}
