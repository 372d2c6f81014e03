package io.icefloe.nifi.scan.read.orc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.filter.pruning.Pushdown;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.StructMatch;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.io.sarg.PredicateLeaf;
import org.apache.orc.storage.ql.io.sarg.SearchArgument;
import org.apache.orc.storage.ql.io.sarg.SearchArgumentFactory;
import org.apache.orc.storage.serde2.io.HiveDecimalWritable;

/**
 * Turns a pruning expression into ORC's search argument, by which it skips stripes and row groups.
 */
final class OrcFilter {
  private static final ImmutableSet<Expression.Operation> SUPPORTED =
      Sets.immutableEnumSet(
          Expression.Operation.IS_NULL,
          Expression.Operation.NOT_NULL,
          Expression.Operation.LT,
          Expression.Operation.LT_EQ,
          Expression.Operation.GT,
          Expression.Operation.GT_EQ,
          Expression.Operation.EQ,
          Expression.Operation.IN);

  /** ORC parses a column's name, so one with other characters could stand for another column. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  /** The searchable columns, by their names in the table. */
  private final Map<String, Column> columns = new HashMap<>();

  private final SearchArgument.Builder builder = SearchArgumentFactory.newBuilder();

  private OrcFilter() {}

  /** Returns null if nothing can be skipped. */
  static @Nullable SearchArgument of(FileRows read, StructMatch match, TypeDescription stored) {
    OrcFilter filter = new OrcFilter();
    for (int i : match.storedFields()) {
      NestedField field = read.pruningSchema().findField(read.schema().columns().get(i).fieldId());
      String name = stored.getFieldNames().get(match.column(i));
      PredicateLeaf.Type type =
          field == null ? null : leafType(field.type(), stored.getChildren().get(match.column(i)));
      if (field != null && type != null && PLAIN_NAME.matcher(name).matches()) {
        filter.columns.put(field.name(), new Column(name, field.type(), type));
      }
    }
    Expression usable = Pushdown.keep(read.pruning(), filter::isUsable);
    if (usable.op() == Expression.Operation.TRUE || usable.op() == Expression.Operation.FALSE) {
      return null;
    }
    filter.builder.startAnd();
    filter.add(usable);
    return filter.builder.end().build();
  }

  private static @Nullable PredicateLeaf.Type leafType(Type type, TypeDescription stored) {
    switch (type.typeId() + " as " + stored.getCategory()) {
      case "INTEGER as BYTE":
      case "INTEGER as SHORT":
      case "INTEGER as INT":
      case "LONG as INT":
      case "LONG as LONG":
        return PredicateLeaf.Type.LONG;
      case "BOOLEAN as BOOLEAN":
        return PredicateLeaf.Type.BOOLEAN;
      case "STRING as STRING":
      case "STRING as VARCHAR":
        return PredicateLeaf.Type.STRING;
      case "DATE as DATE":
        return PredicateLeaf.Type.DATE;
      case "DECIMAL as DECIMAL":
        return PredicateLeaf.Type.DECIMAL;
      default:
        return null;
    }
  }

  private boolean isUsable(UnboundPredicate<?> predicate) {
    Column column = columns.get(predicate.ref().name());
    return column != null
        && SUPPORTED.contains(predicate.op())
        && values(predicate).allMatch(value -> TrustedStats.orcComparesRightly(column.type, value));
  }

  private static Stream<Object> values(UnboundPredicate<?> predicate) {
    return predicate.literals() == null
        ? Stream.empty()
        : predicate.literals().stream().map(Literal::value);
  }

  private void add(Expression expression) {
    if (expression instanceof And) {
      builder.startAnd();
      add(((And) expression).left());
      add(((And) expression).right());
      builder.end();
    } else if (expression instanceof Or) {
      builder.startOr();
      add(((Or) expression).left());
      add(((Or) expression).right());
      builder.end();
    } else {
      addLeaf((UnboundPredicate<?>) expression);
    }
  }

  private void addLeaf(UnboundPredicate<?> predicate) {
    Column column = requireNonNull(columns.get(predicate.ref().name()));
    Object[] values = values(predicate).map(column::literal).toArray();
    switch (predicate.op()) {
      case IS_NULL:
        builder.isNull(column.name, column.leafType);
        break;
      case NOT_NULL:
        builder.startNot().isNull(column.name, column.leafType).end();
        break;
      case LT:
        builder.lessThan(column.name, column.leafType, values[0]);
        break;
      case LT_EQ:
        builder.lessThanEquals(column.name, column.leafType, values[0]);
        break;
      case GT:
        builder.startNot().lessThanEquals(column.name, column.leafType, values[0]).end();
        break;
      case GT_EQ:
        builder.startNot().lessThan(column.name, column.leafType, values[0]).end();
        break;
      default:
        builder.in(column.name, column.leafType, values);
    }
  }

  /** A column that can be searched, under the file's name for it. */
  private static final class Column {
    final String name;
    final Type type;
    final PredicateLeaf.Type leafType;

    Column(String name, Type type, PredicateLeaf.Type leafType) {
      this.name = name;
      this.type = type;
      this.leafType = leafType;
    }

    Object literal(Object value) {
      switch (leafType) {
        case LONG:
          return ((Number) value).longValue();
        case STRING:
          return value.toString();
        case DATE:
          return java.sql.Date.valueOf(LocalDate.ofEpochDay((Integer) value));
        case DECIMAL:
          return new HiveDecimalWritable(HiveDecimal.create((BigDecimal) value, false));
        default:
          return value;
      }
    }
  }
}
