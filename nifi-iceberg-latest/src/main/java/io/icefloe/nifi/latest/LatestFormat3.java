package io.icefloe.nifi.latest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.GroupType;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;

/** Table format 3, through Iceberg's own classes. */
final class LatestFormat3 implements Format3 {
  /** The bits of a geometry's type by which PostGIS marks its own extensions of WKB. */
  private static final int EXTENDED_WKB = 0xE0000000;

  @Override
  public @Nullable Long firstRowId(ManifestFile manifest) {
    return manifest.firstRowId();
  }

  @Override
  public @Nullable Long firstRowId(ContentFile<?> file) {
    return file.firstRowId();
  }

  @Override
  public DeletionVector deletionVector(DeleteFile file) {
    return new DeletionVector(
        requireNonNull(file.referencedDataFile()), file.contentOffset(), file.contentSizeInBytes());
  }

  @Override
  public void describe(FileMetadata.Builder file, DeletionVector vector) {
    file.withReferencedDataFile(vector.dataFile)
        .withContentOffset(vector.offset)
        .withContentSizeInBytes(vector.length);
  }

  @Override
  public void forEachPosition(DeleteFile vector, byte[] bytes, LongConsumer action) {
    // Iceberg checks the sum only after decoding, by when a damaged count may have exhausted the
    // heap.
    int end = bytes.length - Integer.BYTES;
    Preconditions.checkArgument(
        Hashing.crc32().hashBytes(bytes, Integer.BYTES, end - Integer.BYTES).asInt()
            == ByteBuffer.wrap(bytes).getInt(end),
        "The vector fails its checksum");
    PositionDeleteIndex.deserialize(bytes, vector).forEach(action);
  }

  @Override
  @SuppressWarnings(
      "deprecation") // The other constructor chooses the file's location itself, and would hide it
  // from an abort.
  public VectorWriter newVectorWriter(OutputFile file) {
    DVFileWriter writer = new BaseDVFileWriter(() -> file, dataFile -> null);
    return new VectorWriter() {
      @Override
      public void delete(PartitionSpec spec, StructLike partition, String dataFile, long position) {
        writer.delete(dataFile, position, spec, partition);
      }

      @Override
      public List<DeleteFile> finish() throws IOException {
        writer.close();
        return writer.result().deleteFiles();
      }
    };
  }

  @Override
  public void removeVector(RowDelta delta, DeleteFile vector) {
    delta.removeDeletes(vector);
  }

  @Override
  public Object nanosLiteral(long nanos) {
    return Expressions.nanos(nanos);
  }

  @Override
  public Type variantType() {
    return Types.VariantType.get();
  }

  @Override
  public EncodedVariant toVariant(@Nullable Object value) {
    return VariantEncoder.encode(value);
  }

  @Override
  public String toJson(EncodedVariant variant) {
    return VariantJson.of(VariantBytes.decode(variant).value());
  }

  @Override
  public EncodedVariant unshred(GroupType stored, Object[] parts) {
    return ShreddedVariant.assemble(stored, parts);
  }

  @Override
  public boolean isWkb(byte[] bytes) {
    try {
      new WKBReader().read(bytes);
    } catch (ParseException | RuntimeException e) {
      return false;
    }
    ByteOrder order = bytes[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return (bytes[0] == 0 || bytes[0] == 1)
        && (ByteBuffer.wrap(bytes).order(order).getInt(1) & EXTENDED_WKB) == 0;
  }
}
