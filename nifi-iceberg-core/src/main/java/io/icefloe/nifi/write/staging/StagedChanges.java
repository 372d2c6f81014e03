package io.icefloe.nifi.write.staging;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.io.AvroContainer;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.scan.read.FieldResolver;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Stages an upsert's changes in an Avro file. They cannot be data files yet, since a later fragment
 * may have the same key. Columns are matched by field id, so the schema may evolve meanwhile.
 */
public final class StagedChanges implements PayloadWriter, ChangeSink {
  // These field ids are in the range that Iceberg reserves, so no column of a table has them.
  private static final NestedField DELETE =
      NestedField.required(Integer.MAX_VALUE - 190, "_staged_delete", Types.BooleanType.get());
  private static final NestedField ORDINAL =
      NestedField.optional(Integer.MAX_VALUE - 191, "_staged_ordinal", Types.LongType.get());

  // Only the changes of a partial update have these three. They are as in PartialChange.
  private static final NestedField PRESENT =
      NestedField.optional(
          Integer.MAX_VALUE - 192,
          "_staged_present",
          Types.ListType.ofRequired(Integer.MAX_VALUE - 193, Types.IntegerType.get()));
  private static final NestedField LINK =
      NestedField.optional(Integer.MAX_VALUE - 194, "_staged_link", Types.StringType.get());
  private static final NestedField PLACEHOLDER =
      NestedField.required(Integer.MAX_VALUE - 195, "_staged_placeholder", Types.BooleanType.get());

  private final Table table;
  private final String path;
  private final PayloadFile file;
  private final int width;
  private final boolean partial;
  private final Record change;
  private final FileAppender<Record> appender;
  private final UnaryOperator<Record> preparation;

  private StagedChanges(Table table, String path, boolean partial) throws IOException {
    Schema schema = changeSchema(table.schema(), partial);
    this.partial = partial;
    this.table = table;
    this.path = path;
    this.width = table.schema().columns().size();
    this.change = GenericRecord.create(schema);
    this.file = new PayloadFile(table.io(), path);
    this.appender =
        IcebergLibrary.INSTANCE.newAppender(
            file,
            FileFormat.AVRO,
            schema,
            ImmutableMap.of(TableProperties.AVRO_COMPRESSION, "snappy"));
    this.preparation = IcebergLibrary.INSTANCE.rowsForAppender(FileFormat.AVRO, schema);
  }

  /** With {@code partial}, the sink takes the changes of a partial update and no others. */
  public static PayloadWriter writer(Table table, String path, boolean partial) {
    try {
      return new StagedChanges(table, path, partial);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Gives the changes to the sink in their order, in the table's current schema, and returns the
   * schema that they were staged in.
   */
  public static Schema read(Table table, Payload payload, ChangeSink sink) {
    Schema schema = table.schema();
    int width = schema.columns().size();
    Schema stored = changeSchema(schema, payload.partial);
    CheckedFile file = payload.open(table.io());
    try (CloseableIterable<Record> changes =
            new FileRows(
                    file,
                    FileFormat.AVRO,
                    FileRows.UNKNOWN_ROWS,
                    stored,
                    FieldResolver.forStaged(stored))
                .read();
        InputStream header = file.newStream()) {
      for (Record change : changes) {
        Record row = GenericRecord.create(schema);
        for (int i = 0; i < width; i++) {
          row.set(i, change.get(i));
        }
        Long ordinal = change.get(width + 1, Long.class);
        if (payload.partial) {
          sink.merge(ImmutableList.of(partialChange(change, row, schema)));
        } else if (change.get(width, Boolean.class)) {
          sink.delete(row, ordinal);
        } else {
          StagedNulls.refuse(row, schema);
          sink.put(row, ordinal);
        }
      }
      return SchemaParser.fromJson(
          new AvroContainer(header, payload.length).header("iceberg.schema"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public ChangeSink sink() {
    return this;
  }

  @Override
  public void put(Record row, @Nullable Long ordinal) {
    add(row, false, ordinal);
  }

  @Override
  public void delete(Record key, @Nullable Long ordinal) {
    add(key, true, ordinal);
  }

  @Override
  public void merge(List<PartialChange> changes) {
    for (PartialChange each : changes) {
      int[] present = each.present();
      change.set(width + 2, present == null ? null : Ints.asList(present));
      change.set(width + 3, each.link());
      change.set(width + 4, each.hadPlaceholder());
      add(each.row(), each.isDelete(), each.ordinal());
    }
  }

  @Override
  public Payload finish() {
    try {
      appender.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.payload(path, null, partial);
  }

  @Override
  public void abort() {
    IOUtils.closeQuietly(appender, failure -> {});
    Storage.discard(table.io(), ImmutableList.of(path));
  }

  private void add(Record row, boolean delete, @Nullable Long ordinal) {
    for (int i = 0; i < width; i++) {
      change.set(i, row.get(i));
    }
    change.set(width, delete);
    change.set(width + 1, ordinal);
    appender.add(preparation.apply(change));
  }

  private static PartialChange partialChange(Record change, Record row, Schema schema) {
    int width = row.size();
    List<?> ids = change.get(width + 2, List.class);
    int[] present = ids == null ? null : ids.stream().mapToInt(id -> (Integer) id).toArray();
    if (present != null) {
      StagedNulls.refuse(row, schema.asStruct(), present, schema);
    }
    return new PartialChange(
        row,
        present,
        change.get(width + 1, Long.class),
        change.get(width + 3, String.class),
        change.get(width + 4, Boolean.class));
  }

  /** Every column is optional here, as a delete has only its key. */
  private static Schema changeSchema(Schema schema, boolean partial) {
    List<NestedField> columns = new ArrayList<>();
    schema
        .columns()
        .forEach(column -> columns.add(partial ? mayLack(column) : column.asOptional()));
    columns.add(DELETE);
    columns.add(ORDINAL);
    if (partial) {
      Collections.addAll(columns, PRESENT, LINK, PLACEHOLDER);
    }
    return new Schema(columns);
  }

  /** In a partial row the fields of structs are optional too. */
  private static NestedField mayLack(NestedField field) {
    Type type = field.type();
    return NestedField.optional(
        field.fieldId(),
        field.name(),
        type.isStructType()
            ? StructType.of(Lists.transform(type.asStructType().fields(), StagedChanges::mayLack))
            : type);
  }
}
