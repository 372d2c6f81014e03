package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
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

  /** The content's format, which decides what some values mean. */
  final ContentSyntax syntax;

  /** Whether the content is the output of a scan, in which a variant is the text of its JSON. */
  final boolean scanned;

  public ConversionRules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      TimeConverters times,
      Consumer<String> warnings) {
    this(
        unmatchedField,
        unmatchedColumn,
        times,
        warnings,
        ImmutableSet.of(),
        ContentSyntax.OTHER,
        false);
  }

  private ConversionRules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      TimeConverters times,
      Consumer<String> warnings,
      Set<Integer> expectedInEachRecord,
      ContentSyntax syntax,
      boolean scanned) {
    this.expectedInEachRecord = expectedInEachRecord;
    this.syntax = syntax;
    this.scanned = scanned;
    this.unmatchedField = unmatchedField;
    this.unmatchedColumn = unmatchedColumn;
    this.times = times;
    this.warnings = warnings;
  }

  public ConversionRules expectingInEachRecord(Set<Integer> columnIds) {
    return new ConversionRules(
        unmatchedField, unmatchedColumn, times, warnings, columnIds, syntax, scanned);
  }

  public ConversionRules forContent(ContentSyntax content, boolean fromScan) {
    return new ConversionRules(
        unmatchedField, unmatchedColumn, times, warnings, expectedInEachRecord, content, fromScan);
  }
}
