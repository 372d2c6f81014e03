package io.icefloe.nifi.write.inference;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.table.FormatVersions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Adds the columns that a FlowFile's rows need, and widens those that are too narrow. */
public final class SchemaEvolution {

  private final Schema schema;
  private final List<Consumer<UpdateSchema>> steps = new ArrayList<>();

  private boolean adds;

  private SchemaEvolution(Schema schema, SchemaInference inference) {
    this.schema = schema;
    struct(null, schema.asStruct(), inference.fields());
  }

  /** Whether the table lacks a column that the rows need, or has one that is too narrow. */
  public static boolean isNeeded(Table table, SchemaInference inference) {
    return !new SchemaEvolution(table.schema(), inference).steps.isEmpty();
  }

  public static boolean addsColumn(Table table, SchemaInference inference) {
    return new SchemaEvolution(table.schema(), inference).adds;
  }

  /** Commits the changes, and leaves {@code table} with the new schema. */
  public static void apply(Table table, SchemaInference inference) {
    // The changes are computed again for each commit attempt, since another task may just have made
    // the same ones.
    new Committer(table).commit(base -> new SchemaEvolution(base.schema(), inference).commit(base));
    table.refresh();
  }

  static boolean canWiden(Type type) {
    TypeID id = type.typeId();
    return id == TypeID.INTEGER || id == TypeID.FLOAT || id == TypeID.DECIMAL;
  }

  private void commit(Table base) {
    if (!steps.isEmpty()) {
      UpdateSchema update = base.updateSchema();
      steps.forEach(step -> step.accept(update));
      FormatVersions.requireSupport(
          FormatVersions.of(base),
          update.apply(),
          "Upgrade the table to format version 3, as ExecuteIcebergStatement can");
      update.commit();
    }
  }

  private void struct(
      @Nullable String parent, StructType struct, Map<String, InferredField> fields) {
    if (parent == null
        && !fields.isEmpty()
        && fields.keySet().stream().allMatch(name -> RawSchema.column(struct, name) == null)) {
      // No field matches any column, so the file probably lacks its header or is meant for another
      // table. Its first line must not become new columns.
      return;
    }
    fields.forEach(
        (name, inferred) -> {
          NestedField column = RawSchema.column(struct, name);
          if (column != null) {
            column(column, inferred);
          } else if (inferred.isKnown()) {
            Type type = inferred.type();
            adds = true;
            steps.add(update -> update.addColumn(parent, InferredField.named(name), type));
          }
        });
  }

  private void column(NestedField column, InferredField inferred) {
    Type type = column.type();
    String path = schema.findColumnName(column.fieldId());
    if (type.isStructType()) {
      struct(path, type.asStructType(), inferred.fields());
    } else if (type.isPrimitiveType()) {
      PrimitiveType wider = wider(type.asPrimitiveType(), inferred.needed(type.asPrimitiveType()));
      if (!wider.equals(type)) {
        steps.add(update -> update.updateColumn(path, wider));
      }
    } else if (type.isNestedType() && inferred.item() != null) {
      column(Iterables.getLast(type.asNestedType().fields()), inferred.item());
    }
  }

  /** Iceberg allows int to long, float to double, and more digits before a decimal's point. */
  private static PrimitiveType wider(PrimitiveType column, Type needed) {
    if (column instanceof DecimalType && needed instanceof DecimalType) {
      DecimalType has = (DecimalType) column;
      DecimalType wants = (DecimalType) needed;
      int precision =
          Math.min(wants.precision() - wants.scale() + has.scale(), FieldEncoding.MAX_PRECISION);
      return precision > has.precision() ? DecimalType.of(precision, has.scale()) : has;
    }
    return needed.isPrimitiveType() && TypeUtil.isPromotionAllowed(column, needed.asPrimitiveType())
        ? needed.asPrimitiveType()
        : column;
  }
}
