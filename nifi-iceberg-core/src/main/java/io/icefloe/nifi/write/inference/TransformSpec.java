package io.icefloe.nifi.write.inference;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types.NestedField;

/** One item of Partition By or Sort By: a column, perhaps transformed, and a direction. */
final class TransformSpec {
  private static final String NAME = "\"[^\"]+\"|`[^`]+`|[^\\s,()\"`]+";
  private static final Pattern ITEM =
      Pattern.compile(
          String.format(
              "\\G\\s*(?:(?<transform>\\w+)\\s*\\(\\s*(?<first>%1$s)\\s*(?:,\\s*(?<second>%1$s)\\s*)?\\)"
                  + "|(?<column>%1$s))"
                  + "(?:\\s+(?<direction>asc|desc))?(?:\\s+nulls\\s+(?<nulls>first|last))?\\s*(?:,|$)",
              NAME),
          Pattern.CASE_INSENSITIVE);
  private static final ImmutableSet<String> UNSIZED =
      ImmutableSet.of("identity", "year", "month", "day", "hour");
  private static final ImmutableSet<String> SIZED = ImmutableSet.of("bucket", "truncate");

  private final String transform;
  private final String column;
  private final int size;
  private final @Nullable String direction;
  private final @Nullable String nulls;

  private TransformSpec(Matcher item) {
    String function = item.group("transform");
    String first = item.group(function == null ? "column" : "first");
    String second = item.group("second");
    // Spark spells them days(ts), and puts the number first; Trino puts it last.
    transform =
        function == null
            ? "identity"
            : StringUtils.removeEnd(function.toLowerCase(Locale.ROOT), "s");
    boolean numberFirst = second != null && Ints.tryParse(first) != null;
    Integer number = second == null ? null : Ints.tryParse(numberFirst ? first : second);
    if (second == null
        ? !UNSIZED.contains(transform)
        : !SIZED.contains(transform) || number == null || number < 1) {
      throw notUnderstood(item.group());
    }
    column = StringUtils.strip(numberFirst ? second : first, "\"`");
    size = number == null ? 0 : number;
    direction = item.group("direction");
    nulls = item.group("nulls");
  }

  static List<TransformSpec> parse(@Nullable String text) {
    String typed = Strings.nullToEmpty(text).trim();
    String items = typed.equals(TableLayout.NONE) ? "" : typed;
    List<TransformSpec> transformSpecs = new ArrayList<>();
    Matcher item = ITEM.matcher(items);
    for (int end = 0; end < items.length(); end = item.end()) {
      if (!item.find()) {
        throw notUnderstood(items.substring(end));
      }
      transformSpecs.add(new TransformSpec(item));
    }
    return transformSpecs;
  }

  boolean hasDirection() {
    return direction != null || nulls != null;
  }

  String column() {
    return column;
  }

  boolean needsTime() {
    return UNSIZED.contains(transform) && !transform.equals("identity");
  }

  /**
   * Adds the partition field. A name that is generated for it avoids {@code taken}, and is added to
   * that set.
   */
  void partition(PartitionSpec.Builder spec, Schema schema, Set<String> taken) {
    String name = resolve(schema, "Partition By");
    switch (transform) {
      case "year":
        spec.year(name, freeName(name + "_year", taken));
        break;
      case "month":
        spec.month(name, freeName(name + "_month", taken));
        break;
      case "day":
        spec.day(name, freeName(name + "_day", taken));
        break;
      case "hour":
        spec.hour(name, freeName(name + "_hour", taken));
        break;
      case "bucket":
        spec.bucket(name, size, freeName(name + "_bucket", taken));
        break;
      case "truncate":
        spec.truncate(name, size, freeName(name + "_trunc", taken));
        break;
      default:
        spec.identity(name);
    }
  }

  /** Iceberg's usual name, with a number after it if a column or another field has that name. */
  private static String freeName(String usual, Set<String> taken) {
    String name = usual;
    for (int number = 2; !taken.add(name); number++) {
      name = usual + "_" + number;
    }
    return name;
  }

  void sort(SortOrder.Builder order, Schema schema) {
    boolean descending = "desc".equalsIgnoreCase(direction);
    boolean nullsLast = nulls == null ? descending : nulls.equalsIgnoreCase("last");
    order.sortBy(
        expression(resolve(schema, "Sort By")),
        descending ? SortDirection.DESC : SortDirection.ASC,
        nullsLast ? NullOrder.NULLS_LAST : NullOrder.NULLS_FIRST);
  }

  private UnboundTerm<?> expression(String name) {
    String spelled = SIZED.contains(transform) ? transform + "[" + size + "]" : transform;
    return Expressions.transform(name, Transforms.fromString(spelled));
  }

  /** The table's spelling of the column, which may be a path into a struct. */
  private String resolve(Schema schema, String setting) {
    NestedField field = Columns.find(schema.asStruct(), column);
    if (field == null && column.contains(".")) {
      field = schema.caseInsensitiveFindField(column);
    }
    if (field == null) {
      field = Columns.require(schema.asStruct(), column, setting);
    }
    return schema.findColumnName(field.fieldId());
  }

  private static Fault notUnderstood(String item) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        String.format(
            "\"%s\" is not understood. Write a column, year(c), month(c), day(c), hour(c),"
                + " bucket(16, c) or truncate(10, c), and put a name with spaces in double quotes.",
            StringUtils.strip(item, " ,")));
  }
}
