package io.icefloe.nifi.sql.statement;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transforms;

/** A column, perhaps in a transform such as {@code days(ts)}: a partition field or a sort key. */
final class ColumnTransform {
  private static final String IDENTITY = "identity";
  private static final Set<String> UNSIZED =
      ImmutableSet.of(IDENTITY, "year", "month", "day", "hour");
  private static final Set<String> SIZED = ImmutableSet.of("bucket", "truncate");
  private static final Map<String, String> SYNONYMS =
      ImmutableMap.of("date", "day", "date_hour", "hour");

  private final String transform;
  private final List<String> column;
  private final int size;

  private ColumnTransform(String transform, List<String> column, int size) {
    this.transform = transform;
    this.column = column;
    this.size = size;
  }

  static ColumnTransform parse(ScriptCursor in) {
    int start = in.offset();
    List<String> path = in.path();
    if (!in.accept("(")) {
      return new ColumnTransform(IDENTITY, path, 0);
    }
    String written = StringUtils.removeEnd(Ascii.toLowerCase(String.join(".", path)), "s");
    String transform = SYNONYMS.getOrDefault(written, written);
    ColumnTransform parsed;
    if (UNSIZED.contains(transform)) {
      parsed = new ColumnTransform(transform, in.path(), 0);
    } else if (!SIZED.contains(transform)) {
      throw in.error(start, "expected a column, or years, months, days, hours, bucket or truncate");
    } else if (in.word().matches("\\d+") || in.sees(":")) {
      int size = (int) in.number(1, Integer.MAX_VALUE);
      in.expect(",");
      parsed = new ColumnTransform(transform, in.path(), size);
    } else {
      List<String> column = in.path();
      in.expect(",");
      parsed = new ColumnTransform(transform, column, (int) in.number(1, Integer.MAX_VALUE));
    }
    in.expect(")");
    return parsed;
  }

  /** The name, if this is nothing but a name. */
  @Nullable
  String plainName() {
    return transform.equals(IDENTITY) ? String.join(".", column) : null;
  }

  Term term(Schema schema) {
    String name = ColumnChanges.require(schema, column);
    if (transform.equals(IDENTITY)) {
      return Expressions.ref(name);
    }
    return Expressions.transform(
        name, Transforms.fromString(size == 0 ? transform : transform + "[" + size + "]"));
  }

  /** Adds a field to the spec of a new table, under the name that Spark would give it. */
  void addTo(PartitionSpec.Builder spec, Schema schema) {
    String name = ColumnChanges.require(schema, column);
    switch (transform) {
      case "year":
        spec.year(name);
        break;
      case "month":
        spec.month(name);
        break;
      case "day":
        spec.day(name);
        break;
      case "hour":
        spec.hour(name);
        break;
      case "bucket":
        spec.bucket(name, size);
        break;
      case "truncate":
        spec.truncate(name, size);
        break;
      default:
        spec.identity(name);
    }
  }
}
