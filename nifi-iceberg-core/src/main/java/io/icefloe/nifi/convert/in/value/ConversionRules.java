package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;

/** The user's choices about fields, columns and times that conversion follows. */
public final class ConversionRules {
  /** What happens to a field that the table lacks. */
  public enum UnmatchedField implements Choice {
    @Means("The FlowFile goes to failure.")
    FAIL,
    @Means("The field is not stored, and the rest of the record is written.")
    IGNORE,
    @Means(
        "Adds a column to the table for the field. Also widens a column whose type is"
            + " too narrow for the values, such as int to long.")
    EVOLVE
  }

  /** What happens to an optional column that the records' schema lacks. */
  public enum UnmatchedColumn implements Choice {
    @Means(
        value = "The column is set to null. In an upsert, that erases the stored value.",
        label = "Write null")
    IGNORE_UNMATCHED_COLUMN,
    @Means(
        value = "Like Write null, and also posts a warning bulletin.",
        label = "Write null and warn")
    WARNING_UNMATCHED_COLUMN,
    @Means(value = "The FlowFile goes to failure.", label = "Fail")
    FAIL_UNMATCHED_COLUMN
  }

  final UnmatchedField unmatchedField;
  final UnmatchedColumn unmatchedColumn;
  final TimeConverters times;
  final Consumer<String> warnings;

  /** The ids of columns that count as unmatched in each record that leaves their field out. */
  Set<Integer> expectedInEachRecord = ImmutableSet.of();

  /** The content's format, which decides what some values mean. */
  ContentSyntax syntax = ContentSyntax.OTHER;

  /** Whether a variant comes as the text of its JSON, as from a scan with a Record Writer. */
  boolean variantsAsText;

  boolean roundsFloats = true;

  /**
   * Whether a column that a record lacks is marked for {@link PresentFields}, instead of filled.
   */
  boolean partial;

  public ConversionRules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      TimeConverters times,
      Consumer<String> warnings) {
    this.unmatchedField = unmatchedField;
    this.unmatchedColumn = unmatchedColumn;
    this.times = times;
    this.warnings = warnings;
  }

  public ConversionRules expectingInEachRecord(Set<Integer> columnIds) {
    ConversionRules rules = copy();
    rules.expectedInEachRecord = columnIds;
    return rules;
  }

  public ConversionRules forContent(ContentSyntax content, boolean hasVariantsAsText) {
    ConversionRules rules = copy();
    rules.syntax = content;
    rules.variantsAsText = hasVariantsAsText;
    return rules;
  }

  /** Rejects a number that a float column would round, since Evolve is to widen that column. */
  public ConversionRules withoutRounding() {
    ConversionRules rules = copy();
    rules.roundsFloats = false;
    return rules;
  }

  /** The rules for a partial update, or with {@code false} for a value that is replaced whole. */
  public ConversionRules partial(boolean marksLacking) {
    ConversionRules rules = copy();
    rules.partial = marksLacking;
    return rules;
  }

  public boolean isPartial() {
    return partial;
  }

  /** Whether a column that has no field is simply null, with neither a message nor a default. */
  public boolean mayLack(NestedField column) {
    return unmatchedColumn == UnmatchedColumn.IGNORE_UNMATCHED_COLUMN
        && column.isOptional()
        && !ColumnDefaults.FOR_WRITES.has(column);
  }

  public boolean ignoresUnmatchedFields() {
    return unmatchedField == UnmatchedField.IGNORE;
  }

  /** Rules are equal if they convert alike, wherever their warnings go. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConversionRules
        && choices().equals(((ConversionRules) other).choices());
  }

  @Override
  public int hashCode() {
    return choices().hashCode();
  }

  private List<Object> choices() {
    return ImmutableList.of(
        unmatchedField,
        unmatchedColumn,
        times,
        expectedInEachRecord,
        syntax,
        variantsAsText,
        roundsFloats,
        partial);
  }

  private ConversionRules copy() {
    ConversionRules copy = new ConversionRules(unmatchedField, unmatchedColumn, times, warnings);
    copy.expectedInEachRecord = expectedInEachRecord;
    copy.syntax = syntax;
    copy.variantsAsText = variantsAsText;
    copy.roundsFloats = roundsFloats;
    copy.partial = partial;
    return copy;
  }
}
