package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.choice.Choice;
import java.util.Set;
import java.util.function.Consumer;

/** The user's choices about fields, columns and times that conversion follows. */
public final class ConversionRules {
  /** What happens to a field that the table lacks. */
  public enum UnmatchedField implements Choice {
    @Means("The FlowFile goes to failure.")
    FAIL,
    @Means("The field is left out.")
    IGNORE,
    @Means("Adds the column to the table, and widens columns that are too narrow.")
    EVOLVE
  }

  /** What happens to an optional column that the records' schema lacks. */
  public enum UnmatchedColumn implements Choice {
    @Means(value = "Null is written, in an upsert too.", label = "Write null")
    IGNORE_UNMATCHED_COLUMN,
    @Means(value = "Null is written, with a warning.", label = "Write null and warn")
    WARNING_UNMATCHED_COLUMN,
    @Means(value = "The FlowFile goes to failure.", label = "Fail")
    FAIL_UNMATCHED_COLUMN
  }

  final UnmatchedField unmatchedField;
  final UnmatchedColumn unmatchedColumn;
  final TimeConverters times;
  final Consumer<String> warnings;

  /** The ids of columns that count as unmatched in each record that leaves their field out. */
  final Set<Integer> expectedInEachRecord;

  /** Whether a single value is accepted as a list of one element, which XML input needs. */
  final boolean loneElements;

  public ConversionRules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      TimeConverters times,
      Consumer<String> warnings) {
    this(unmatchedField, unmatchedColumn, times, warnings, ImmutableSet.of(), false);
  }

  private ConversionRules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      TimeConverters times,
      Consumer<String> warnings,
      Set<Integer> expectedInEachRecord,
      boolean loneElements) {
    this.expectedInEachRecord = expectedInEachRecord;
    this.loneElements = loneElements;
    this.unmatchedField = unmatchedField;
    this.unmatchedColumn = unmatchedColumn;
    this.times = times;
    this.warnings = warnings;
  }

  public ConversionRules expectingInEachRecord(Set<Integer> columnIds) {
    return new ConversionRules(
        unmatchedField, unmatchedColumn, times, warnings, columnIds, loneElements);
  }

  public ConversionRules withLoneElements(boolean allowed) {
    return new ConversionRules(
        unmatchedField, unmatchedColumn, times, warnings, expectedInEachRecord, allowed);
  }
}
