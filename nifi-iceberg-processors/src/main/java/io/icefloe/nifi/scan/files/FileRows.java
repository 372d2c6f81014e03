package io.icefloe.nifi.scan.files;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.fault.Fault;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataReader;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The rows of a Parquet, ORC or Avro file as stored, with the same Java types in each format. */
public final class FileRows {
  private final InputFile file;
  private final long listedSize;
  private final FileFormat format;
  private final Schema schema;
  private @Nullable NameMapping mapping;
  private Map<Integer, Object> constants = Collections.emptyMap();
  private Expression pruning = Expressions.alwaysTrue();
  private long start;
  private long length = Long.MAX_VALUE / 2;

  /** {@code listedSize} is the file's length as its manifest gives it. */
  public FileRows(InputFile file, long listedSize, FileFormat format, Schema schema) {
    this.file = file;
    this.listedSize = listedSize;
    this.format = format;
    this.schema = schema;
  }

  /** Finds the columns of a file that has no field ids. */
  public FileRows mapping(@Nullable NameMapping mapping) {
    this.mapping = mapping;
    return this;
  }

  /** Values to use in place of top-level columns, by field id. */
  public FileRows constants(Map<Integer, Object> constants) {
    this.constants = constants;
    return this;
  }

  /** Lets the reader skip row groups; it may still return rows that do not match. */
  public FileRows pruning(Expression pruning) {
    this.pruning = pruning;
    return this;
  }

  /** Reads only the row groups, stripes or blocks that belong to these bytes. */
  public FileRows range(long start, long length) {
    this.start = start;
    this.length = length;
    return this;
  }

  /** Opens the file when iterated. Closing the result closes its iterators. */
  public CloseableIterable<Record> read() {
    CloseableIterable<Record> rows = ownBuffers(open());
    CloseableGroup resources = new CloseableGroup();
    resources.addCloseable(rows);
    return CloseableIterable.combine(
        () -> {
          // Before Iceberg 1.11.0, closing an ORC iterable leaves its iterator's stream open.
          CloseableIterator<Record> iterator = new ExplainedRows(rows, file, format);
          resources.addCloseable(iterator);
          return iterator;
        },
        resources);
  }

  private CloseableIterable<Record> open() {
    switch (format) {
      case PARQUET:
        return CloseableIterable.transform(parquet(), ParquetValues.mender(schema));
      case ORC:
        return orc();
      case AVRO:
        return avro();
      default:
        throw Fault.permanent(
            file.location() + " is a " + format + " file. Only Parquet, ORC and Avro hold rows.");
    }
  }

  private CloseableIterable<Record> parquet() {
    // Imported files may store strings as plain bytes, on which Iceberg's row group filters throw.
    Predicate<NestedField> usable =
        column -> mapping == null || column.type().typeId() != Type.TypeID.STRING;
    return Parquet.read(file)
        .project(schema)
        .withNameMapping(mapping)
        .split(start, length)
        .filter(Pushdown.keep(storedPruning(), schema, usable))
        .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored, constants))
        .build();
  }

  private CloseableIterable<Record> orc() {
    return ORC.read(file)
        .project(new Schema(schema.columns().stream().filter(this::isStored).collect(toList())))
        .withNameMapping(mapping)
        .split(start, length)
        .filter(storedPruning())
        .createReaderFunc(stored -> GenericOrcReader.buildReader(schema, stored, constants))
        .build();
  }

  private CloseableIterable<Record> avro() {
    // The other formats miss their footer, but Avro would just end early.
    if (file.getLength() < listedSize) {
      throw Fault.permanent(
          String.format(
              "%s is cut short: it has %d bytes, where the table lists %d. Restore that file.",
              file.location(), file.getLength(), listedSize));
    }
    return Avro.read(file)
        .project(new Schema(namedById(schema.asStruct()).asStructType().fields()))
        .withNameMapping(mapping == null ? MappingUtil.create(schema) : mapping)
        .split(start, length)
        .createReaderFunc(stored -> DataReader.create(schema, stored, constants))
        .build();
  }

  private boolean isStored(NestedField column) {
    return !constants.containsKey(column.fieldId())
        && column.fieldId() != MetadataColumns.ROW_POSITION.fieldId();
  }

  /** A reader takes a column that its file lacks for all nulls, and would skip every row. */
  private Expression storedPruning() {
    return Pushdown.keep(pruning, schema, this::isStored);
  }

  /**
   * Iceberg 1.1.0 projects Avro by renaming the file's fields, which fails when a column has taken
   * the name of a dropped one. Names made from ids cannot clash.
   */
  private Type namedById(Type type) {
    if (type.isListType()) {
      ListType list = type.asListType();
      return ListType.ofOptional(list.elementId(), namedById(list.elementType()));
    }
    if (type.isMapType()) {
      MapType map = type.asMapType();
      return MapType.ofOptional(
          map.keyId(), map.valueId(), map.keyType(), namedById(map.valueType()));
    }
    if (type.isPrimitiveType()) {
      return type;
    }
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : type.asStructType().fields()) {
      boolean mayBeMissing = field.isOptional() || !isStored(field);
      fields.add(
          NestedField.of(
              field.fieldId(), mayBeMissing, "_id" + field.fieldId(), namedById(field.type())));
    }
    return StructType.of(fields);
  }

  /** Rows must not share a binary constant, as reading a buffer moves its position. */
  private CloseableIterable<Record> ownBuffers(CloseableIterable<Record> stored) {
    CloseableIterable<Record> rows = stored;
    for (int i = 0; i < schema.columns().size(); i++) {
      int position = i;
      Object constant = constants.get(schema.columns().get(i).fieldId());
      if (constant instanceof ByteBuffer) {
        rows =
            CloseableIterable.transform(
                rows,
                row -> {
                  row.set(position, ((ByteBuffer) constant).duplicate());
                  return row;
                });
      }
    }
    return rows;
  }
}
