package io.icefloe.nifi.write.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * The footer of an incoming Parquet file as it is stored, for what parquet-java does not tell or
 * check.
 */
public final class ParquetFooter {
  /** The end of one file and the start of the next, as a big-endian number. */
  private static final long JOINT = Longs.fromByteArray("PAR1PAR1".getBytes(US_ASCII));

  /** A file ends with its footer's length and the magic, of four bytes each. */
  private static final int TAIL = 8;

  private final FileMetaData metadata;

  ParquetFooter(InputFile file) throws IOException {
    try (SeekableInputStream in = file.newStream()) {
      long start = start(in, file.getLength());
      if (start < 0) {
        throw new IOException("it ends before its footer");
      }
      in.seek(start);
      metadata = Util.readFileMetaData(new BufferedInputStream(in));
      refuseJoinedFiles(in, start);
    }
  }

  /** Where the footer begins, or -1 if the content does not end with one. */
  public static long start(SeekableInputStream in, long size) throws IOException {
    if (size < TAIL) {
      return -1;
    }
    byte[] tail = new byte[TAIL];
    in.seek(size - TAIL);
    ByteStreams.readFully(in, tail);
    long start =
        size - TAIL - Integer.toUnsignedLong(Ints.fromBytes(tail[3], tail[2], tail[1], tail[0]));
    return start >= 0 && new String(tail, ISO_8859_1).endsWith("PAR1") ? start : -1;
  }

  boolean hasColumns() {
    return metadata.getSchema().size() > 1;
  }

  /**
   * The columns of pyarrow's null type, which parquet-java shows as ints. They are compared by
   * identity.
   */
  Set<PrimitiveType> untyped(MessageType stored) {
    Set<PrimitiveType> untyped = Sets.newIdentityHashSet();
    Iterator<ColumnDescriptor> columns = stored.getColumns().iterator();
    for (SchemaElement leaf : Iterables.filter(metadata.getSchema(), SchemaElement::isSetType)) {
      PrimitiveType column = columns.next().getPrimitiveType();
      if (leaf.isSetLogicalType() && leaf.getLogicalType().isSetUNKNOWN()) {
        untyped.add(column);
      }
    }
    return untyped;
  }

  /**
   * Whether a file has just the columns that Iceberg would give it for a schema. A tool that
   * changes columns may copy the old schema into the new footer.
   */
  static boolean isStoredAs(Schema iceberg, MessageType stored) {
    return Lists.transform(
            ParquetSchemaUtil.convert(iceberg, "table").getColumns(), ParquetFooter::layout)
        .equals(Lists.transform(stored.getColumns(), ParquetFooter::layout));
  }

  /** Writers differ in whether they alter names and mark a UUID, so neither counts. */
  private static List<Object> layout(ColumnDescriptor column) {
    PrimitiveType type = column.getPrimitiveType();
    return ImmutableList.of(
        Lists.transform(Arrays.asList(column.getPath()), AvroSchemaUtil::makeCompatibleName),
        column.getMaxDefinitionLevel(),
        type.getPrimitiveTypeName(),
        type.getTypeLength(),
        Objects.toString(type.getLogicalTypeAnnotation(), "UUID"));
  }

  /**
   * MergeContent joins files end to end. The last footer's offsets then point into the first file,
   * whose rows may be read without an error, and all others would be lost.
   */
  private void refuseJoinedFiles(SeekableInputStream in, long footer) throws IOException {
    long pages =
        metadata.getRow_groups().stream()
            .flatMap(group -> group.getColumns().stream())
            .mapToLong(chunk -> chunk.getMeta_data().getTotal_compressed_size())
            .sum();
    // All but the last file fit in what its pages leave over. In a lone file, that is the size of
    // its indexes.
    in.seek(0);
    InputStream content = new BufferedInputStream(in);
    long last = 0;
    for (long position = 0; position < footer - Math.max(0, pages); position++) {
      last = last << Byte.SIZE | content.read();
      if (last == JOINT) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            "the content is several Parquet files joined together. Send each as a FlowFile of its own; PutIceberg commits them together.");
      }
    }
  }
}
