package io.icefloe.nifi.convert;

import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;

/**
 * A change in an upsert that updates only the columns that are present: some of a row's values, or
 * a delete.
 *
 * <p>Some updates come as two changes, a delete and then a row, as when the key changes. Both
 * halves then have the same {@link #link}, so that the row can keep values of the one that was
 * deleted.
 */
public final class PartialChange {
  /** The link of two halves that belong together because one directly follows the other. */
  public static final String ADJACENT = "";

  /**
   * The link of a row that may be a second half, although its event does not say of which delete.
   */
  public static final String UNKNOWN = "?";

  private final Record row;
  private final @Nullable int[] present;
  private final @Nullable Long ordinal;
  private final @Nullable String link;
  private final boolean hadPlaceholder;

  /** The arguments are as the methods of the same names return them. */
  public PartialChange(
      Record row,
      @Nullable int[] present,
      @Nullable Long ordinal,
      @Nullable String link,
      boolean hadPlaceholder) {
    this.row = row;
    this.present = present;
    this.ordinal = ordinal;
    this.link = link;
    this.hadPlaceholder = hadPlaceholder;
  }

  public static PartialChange delete(Record key, @Nullable Long ordinal, @Nullable String link) {
    return new PartialChange(key, null, ordinal, link, false);
  }

  /** A row in the table's schema, with null in each field that is not present. */
  public Record row() {
    return row;
  }

  public boolean isDelete() {
    return present == null;
  }

  /**
   * The ascending ids of the columns, and of the fields of structs, that the record has. It is null
   * for a delete. A list or map is present as a whole, so no id inside one is listed.
   */
  public @Nullable int[] present() {
    return present;
  }

  /** The {@code _change_ordinal} of a changelog record, else null. */
  public @Nullable Long ordinal() {
    return ordinal;
  }

  /** What the two halves of an update have in common, or null if this cannot be such a half. */
  public @Nullable String link() {
    return link;
  }

  /** Whether Debezium withheld a value, which shows that the row existed before. */
  public boolean hadPlaceholder() {
    return hadPlaceholder;
  }
}
