package io.icefloe.nifi.convert.out;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.BoundColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The columns that a scan emits: where each comes from, their order and their names. */
public final class OutputColumns {
  static final String SETTING = "Columns";

  /** One column of the output. */
  private static final class Output {
    private final String name;

    /** The fields from the table's top-level column down to the selected field. */
    private final ImmutableList<NestedField> path;

    private Output(String name, List<NestedField> path) {
      this.name = name;
      this.path = ImmutableList.copyOf(path);
    }

    NestedField source() {
      return path.get(path.size() - 1);
    }

    boolean isOptional() {
      return path.stream().anyMatch(NestedField::isOptional);
    }
  }

  private final List<Output> outputs;
  private final Schema projection;

  private OutputColumns(List<Output> outputs, Schema schema) {
    Set<String> names = new HashSet<>();
    Set<NestedField> read = new HashSet<>();
    for (Output output : outputs) {
      if (!names.add(output.name)) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "%s has \"%s\" twice. Remove one, or rename it with AS.", SETTING, output.name));
      }
      read.add(output.path.get(0));
    }
    this.outputs = ImmutableList.copyOf(outputs);
    this.projection =
        new Schema(schema.columns().stream().filter(read::contains).collect(toList()));
  }

  /** Reads a list such as {@code id, total AS amount, ship.city}; null means all columns. */
  public static OutputColumns parse(@Nullable String columns, Schema schema) {
    return parse(columns, schema, schema);
  }

  /**
   * Reads a list that may name any column of {@code schema}, and in which {@code *} means those of
   * {@code usual}.
   */
  public static OutputColumns parse(@Nullable String columns, Schema usual, Schema schema) {
    List<Output> outputs = new ArrayList<>();
    for (ColumnList.Entry entry : ColumnList.parse(columns == null ? "*" : columns)) {
      if (entry.path.isEmpty()) {
        usual.columns().forEach(f -> outputs.add(new Output(f.name(), ImmutableList.of(f))));
      } else {
        List<NestedField> path = BoundColumn.resolvePath(schema.asStruct(), entry.path, SETTING);
        String name = entry.alias == null ? path.get(path.size() - 1).name() : entry.alias;
        outputs.add(new Output(name, path));
      }
    }
    return new OutputColumns(outputs, schema);
  }

  /** Throws a {@link Fault} if the text is no list of columns. */
  public static void checkSyntax(String columns) {
    ColumnList.parse(columns);
  }

  /** The table's columns that have to be read, in the table's order. */
  public Schema projection() {
    return projection;
  }

  /** For each column of the output, the field that it comes from. */
  List<NestedField> sources() {
    return outputs.stream().map(Output::source).collect(toList());
  }

  /** The output as an Iceberg schema, with field ids of its own. */
  public Schema schema(TypeMapping mapping) {
    List<NestedField> fields = new ArrayList<>();
    for (Output output : outputs) {
      NestedField source = output.source();
      fields.add(
          NestedField.of(
              fields.size(),
              output.isOptional(),
              output.name,
              withoutDefaults(MappedType.of(source.type(), mapping).type()),
              source.doc()));
    }
    AtomicInteger ids = new AtomicInteger();
    return new Schema(
        TypeUtil.assignFreshIds(StructType.of(fields), ids::incrementAndGet)
            .asStructType()
            .fields());
  }

  /**
   * The output's rows have their defaults filled in, so a table that is made for them needs none.
   */
  private static Type withoutDefaults(Type type) {
    if (type.isStructType()) {
      return StructType.of(
          type.asStructType().fields().stream()
              .map(
                  f ->
                      NestedField.of(
                          f.fieldId(),
                          f.isOptional(),
                          f.name(),
                          withoutDefaults(f.type()),
                          f.doc()))
              .collect(toList()));
    }
    if (type.isListType()) {
      return MappedType.listOf(type.asListType(), withoutDefaults(type.asListType().elementType()));
    }
    return type.isMapType()
        ? MappedType.mapOf(
            type.asMapType(),
            withoutDefaults(type.asMapType().keyType()),
            withoutDefaults(type.asMapType().valueType()))
        : type;
  }

  /**
   * Returns a function from a projected row to a row of {@link #schema}. A packed row stays packed
   * unless the mapping changes a type. A null in a required column is a fault if {@code strict}.
   */
  public UnaryOperator<Record> rows(TypeMapping mapping, boolean strict) {
    StructType struct = schema(mapping).asStruct();
    GenericRecord template = GenericRecord.create(struct);
    List<Function<Record, Object>> getters = getters(mapping);
    int[] positions =
        outputs.stream()
            .mapToInt(output -> projection.columns().indexOf(output.path.get(0)))
            .toArray();
    boolean keepsTypes =
        sources().stream()
            .allMatch(source -> MappedType.of(source.type(), mapping).type().equals(source.type()));
    return row -> {
      if (keepsTypes && row instanceof PackedRow) {
        return ((PackedRow) row).project(struct, positions);
      }
      Record mapped = template.copy();
      for (int i = 0; i < positions.length; i++) {
        mapped.set(i, getters.get(i).apply(row));
        if (strict && mapped.get(i) == null && struct.fields().get(i).isRequired()) {
          throw AvroEncoders.nullInRequired(struct.fields().get(i));
        }
      }
      return mapped;
    };
  }

  /** For each column of {@link #schema}, a function that gets its value from a projected row. */
  List<Function<Record, Object>> getters(TypeMapping mapping) {
    return outputs.stream().map(output -> getter(output, mapping)).collect(toList());
  }

  private Function<Record, Object> getter(Output output, TypeMapping mapping) {
    List<Integer> found = new ArrayList<>();
    List<NestedField> siblings = projection.columns();
    for (NestedField step : output.path) {
      found.add(siblings.indexOf(step));
      siblings = step.type().isStructType() ? step.type().asStructType().fields() : siblings;
    }
    int[] positions = Ints.toArray(found);
    MappedType mapped = MappedType.of(output.source().type(), mapping);
    return row -> {
      Object value = row.get(positions[0]);
      for (int i = 1; i < positions.length && value != null; i++) {
        value = ((Record) value).get(positions[i]);
      }
      return mapped.convert(value);
    };
  }
}
