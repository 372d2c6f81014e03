package io.icefloe.nifi.scan.output;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.io.StreamFile;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.parquet.write.ParquetAppender;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** The built-in Parquet output: one file in zstd, with the Iceberg schema in its footer. */
public final class ParquetFormat implements OutputFormat {
  /**
   * Each open output holds a row group, and a scan has several threads, so these are far below a
   * table's sizes.
   */
  private static final ImmutableMap<String, String> PROPERTIES =
      ImmutableMap.of(
          TableProperties.PARQUET_COMPRESSION,
          "zstd",
          TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
          Integer.toString(16 << 20),
          TableProperties.PARQUET_PAGE_SIZE_BYTES,
          Integer.toString(256 << 10),
          TableProperties.PARQUET_DICT_SIZE_BYTES,
          Integer.toString(128 << 10),
          TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
          "4",
          TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
          "256");

  private final Schema schema;
  private final UnaryOperator<Record> rows;

  public ParquetFormat(OutputColumns columns, TypeMapping mapping) {
    this.schema = columns.schema(mapping);
    this.rows = columns.rows(mapping, true);
  }

  @Override
  public boolean takesPackedRows() {
    return true;
  }

  @Override
  public int mostOpen() {
    return 2;
  }

  @Override
  public RowOutput open(OutputStream out, Map<String, String> attributes) {
    return new Output(new StreamFile(out));
  }

  /**
   * Iceberg's Parquet schema, for readers that know nothing of Iceberg. Iceberg alters a name such
   * as "total due", and 1.1.0 does not mark a UUID as one.
   */
  private MessageType parquetSchema() {
    return new MessageType("table", forAnyReader(ParquetSchemaUtil.convert(schema, "table")));
  }

  private List<Type> forAnyReader(GroupType group) {
    List<Type> fields = new ArrayList<>();
    for (Type stored : group.getFields()) {
      NestedField field =
          stored.getId() == null ? null : schema.findField(stored.getId().intValue());
      if (field == null) {
        fields.add(
            stored.isPrimitive()
                ? stored
                : stored.asGroupType().withNewFields(forAnyReader(stored.asGroupType())));
      } else if (stored.isPrimitive()) {
        fields.add(
            org.apache.parquet.schema.Types.primitive(
                    stored.asPrimitiveType().getPrimitiveTypeName(), stored.getRepetition())
                .length(stored.asPrimitiveType().getTypeLength())
                .as(
                    TypeKind.of(field.type()) == TypeKind.UUID
                        ? LogicalTypeAnnotation.uuidType()
                        : stored.getLogicalTypeAnnotation())
                .id(field.fieldId())
                .named(field.name()));
      } else {
        fields.add(
            org.apache.parquet.schema.Types.buildGroup(stored.getRepetition())
                .addFields(forAnyReader(stored.asGroupType()).toArray(new Type[0]))
                .as(stored.getLogicalTypeAnnotation())
                .id(field.fieldId())
                .named(field.name()));
      }
    }
    return fields;
  }

  private final class Output implements RowOutput {
    private final StreamFile file;
    private @Nullable FileAppender<Record> appender;
    private UnaryOperator<Record> preparation = row -> row;

    Output(StreamFile file) {
      this.file = file;
    }

    @Override
    public void write(Record row) {
      if (appender == null) {
        appender = newAppender();
      }
      appender.add(preparation.apply(rows.apply(row)));
    }

    private FileAppender<Record> newAppender() {
      if (FastPaths.areOn() && ParquetAppender.serves(schema, PROPERTIES)) {
        return new ParquetAppender(file, schema, parquetSchema(), PROPERTIES);
      }
      try {
        preparation = IcebergLibrary.INSTANCE.rowsForAppender(FileFormat.PARQUET, schema);
        return IcebergLibrary.INSTANCE.newAppender(file, FileFormat.PARQUET, schema, PROPERTIES);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public String mimeType() {
      return ContentFormat.PARQUET.mimeType();
    }

    @Override
    public Map<String, String> finish() {
      try {
        if (appender == null) {
          ParquetAppender.writeEmpty(file, schema, parquetSchema());
        }
        close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return ImmutableMap.of();
    }

    @Override
    public void close() throws IOException {
      try (FileAppender<Record> open = appender) {
        appender = null;
      }
    }
  }
}
