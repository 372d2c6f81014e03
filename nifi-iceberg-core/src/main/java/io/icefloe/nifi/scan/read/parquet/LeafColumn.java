package io.icefloe.nifi.scan.read.parquet;

import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * One primitive column of a row group: a repetition level, a definition level and a value at a
 * time.
 */
final class LeafColumn {
  /** Values are asked for one by one, so Parquet never pushes any into its converter. */
  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  private final ColumnDescriptor descriptor;
  private final PrimitiveTypeName physical;

  @SuppressWarnings("NullAway.Init") // It is set before each row group.
  private ColumnReader reader;

  private long left;

  LeafColumn(ColumnDescriptor descriptor) {
    this.descriptor = descriptor;
    this.physical = descriptor.getPrimitiveType().getPrimitiveTypeName();
  }

  ColumnDescriptor descriptor() {
    return descriptor;
  }

  void start(PageReadStore rowGroup) {
    PageReader pages = rowGroup.getPageReader(descriptor);
    // When it is given no writer version, Parquet assumes the worst: an early writer whose
    // DELTA_BYTE_ARRAY pages depend on the page before.
    reader = new ColumnReaderImpl(descriptor, pages, UNUSED, null);
    left = pages.getTotalValueCount();
  }

  /**
   * Throws unless the column ends where its row group does, as it may not if its levels are
   * damaged.
   */
  void requireUsedUp() {
    if (left != 0) {
      throw new ParquetDecodingException(descriptor + " does not end where its row group does");
    }
  }

  int definition() {
    return reader.getCurrentDefinitionLevel();
  }

  int repetition() {
    return reader.getCurrentRepetitionLevel();
  }

  /**
   * Returns the physical value and advances. The definition level must show that it is not null.
   */
  Object take() {
    Object value = value();
    advance();
    return value;
  }

  void skip() {
    if (definition() == descriptor.getMaxDefinitionLevel()) {
      reader.skip();
    }
    advance();
  }

  private void advance() {
    if (--left < 0) {
      requireUsedUp();
    }
    reader.consume();
  }

  private Object value() {
    switch (physical) {
      case BOOLEAN:
        return reader.getBoolean();
      case INT32:
        return reader.getInteger();
      case INT64:
        return reader.getLong();
      case FLOAT:
        return reader.getFloat();
      case DOUBLE:
        return reader.getDouble();
      default:
        return reader.getBinary();
    }
  }
}
