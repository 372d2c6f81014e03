package io.icefloe.nifi.sql.statement;

import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.table.BinaryPartitions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import javax.annotation.Nullable;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;

/** The forms of ALTER TABLE that change its properties, partitioning or sort order. */
final class LayoutChanges {
  private LayoutChanges() {}

  /** Returns null if another form is next. */
  static @Nullable Alteration parse(Clauses clauses) {
    ScriptCursor in = clauses.in;
    if (in.accept("SET TBLPROPERTIES")) {
      Map<String, String> properties = clauses.tableProperties();
      return (base, step) -> {
        UpdateProperties update = base.updateProperties();
        properties.forEach(update::set);
        update.commit();
      };
    } else if (in.accept("UNSET TBLPROPERTIES")) {
      // Spark ignores a missing property of an Iceberg table, with or without IF EXISTS.
      in.accept("IF EXISTS");
      List<String> keys = in.listInAnyBrackets(clauses::propertyKey);
      return (base, step) -> {
        UpdateProperties update = base.updateProperties();
        keys.forEach(update::remove);
        update.commit();
      };
    } else if (in.accept("ADD PARTITION FIELD")) {
      return partitioning(null, in);
    } else if (in.accept("DROP PARTITION FIELD")) {
      return partitioning(ColumnTransform.parse(in), null);
    } else if (in.accept("REPLACE PARTITION FIELD")) {
      ColumnTransform removed = ColumnTransform.parse(in);
      in.expect("WITH");
      return partitioning(removed, in);
    }
    return in.accept("WRITE") ? writeOrder(in) : null;
  }

  /** Removes a field, and adds the one that {@code in} is at. Either may be missing. */
  private static Alteration partitioning(
      @Nullable ColumnTransform removed, @Nullable ScriptCursor in) {
    ColumnTransform added = in == null ? null : ColumnTransform.parse(in);
    String name = in != null && in.accept("AS") ? in.name() : null;
    return (base, step) -> {
      UpdatePartitionSpec update = base.updateSpec();
      if (removed != null) {
        remove(update, removed, base);
      }
      if (added != null) {
        update.addField(name, added.term(base.schema()));
      }
      update.commit();
      BinaryPartitions.checkWritable(base.spec());
    };
  }

  private static void remove(UpdatePartitionSpec update, ColumnTransform field, Table base) {
    Optional<String> named =
        base.spec().fields().stream()
            .map(PartitionField::name)
            .filter(name -> name.equalsIgnoreCase(field.plainName()))
            .findFirst();
    if (named.isPresent()) {
      update.removeField(named.get());
    } else {
      update.removeField(field.term(base.schema()));
    }
  }

  private static Alteration writeOrder(ScriptCursor in) {
    boolean hashed = in.accept("DISTRIBUTED BY PARTITION");
    boolean local = in.accept("LOCALLY");
    List<BiConsumer<ReplaceSortOrder, Schema>> keys = new ArrayList<>();
    if (in.accept("ORDERED BY")) {
      keys.addAll(in.listInAnyBrackets(() -> sortKey(in)));
    } else if (local || !(in.accept("UNORDERED") || hashed)) {
      throw in.error("expected ORDERED BY, UNORDERED or DISTRIBUTED BY PARTITION");
    }
    hashed |= in.accept("DISTRIBUTED BY PARTITION");
    // The mode tells Spark how to spread rows among its tasks. A local order leaves it as it is.
    String mode = hashed ? "hash" : keys.isEmpty() ? "none" : local ? null : "range";
    return (base, step) -> {
      ReplaceSortOrder order = base.replaceSortOrder();
      keys.forEach(key -> key.accept(order, base.schema()));
      order.commit();
      if (mode != null) {
        base.updateProperties().set(TableProperties.WRITE_DISTRIBUTION_MODE, mode).commit();
      }
    };
  }

  private static BiConsumer<ReplaceSortOrder, Schema> sortKey(ScriptCursor in) {
    ColumnTransform key = ColumnTransform.parse(in);
    boolean descending = !in.accept("ASC") && in.accept("DESC");
    boolean nullsLast = !in.accept("NULLS FIRST") && (in.accept("NULLS LAST") || descending);
    NullOrder nulls = nullsLast ? NullOrder.NULLS_LAST : NullOrder.NULLS_FIRST;
    return descending
        ? (order, schema) -> order.desc(key.term(schema), nulls)
        : (order, schema) -> order.asc(key.term(schema), nulls);
  }
}
