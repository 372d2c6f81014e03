package io.icefloe.nifi.convert.in.value;

import io.icefloe.nifi.choice.Choice;
import java.util.function.Consumer;

/** The user's choices about fields, columns and times that conversion follows. */
public final class Rules {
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
  final Times times;
  final Consumer<String> warnings;

  public Rules(
      UnmatchedField unmatchedField,
      UnmatchedColumn unmatchedColumn,
      Times times,
      Consumer<String> warnings) {
    this.unmatchedField = unmatchedField;
    this.unmatchedColumn = unmatchedColumn;
    this.times = times;
    this.warnings = warnings;
  }
}
