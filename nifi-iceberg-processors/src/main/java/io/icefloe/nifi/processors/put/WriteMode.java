package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.support.Descriptors.choice;

import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.processors.support.PropertyValues;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** What PutIceberg does about the rows that a table already has. */
public enum WriteMode implements Choice {
  @Means("Adds the records as new rows, and keeps the rows that the table has.")
  APPEND,
  @Means(
      "Each batch replaces the table's rows, or the part that Overwrite Scope names,"
          + " in one step. Unless Batch By is changed, a batch is one FlowFile, or all"
          + " fragments of one group such as a scan.")
  OVERWRITE,
  @Means(
      "Updates the row that has a record's key, or inserts the record if there is"
          + " none. With a Change Format, records can also delete rows.")
  UPSERT,
  @Means("Deletes the rows whose keys the records have. Other fields are ignored.")
  DELETE;

  public static final PropertyDescriptor PROPERTY =
      choice("write-mode", "Write Mode", APPEND)
          .description(
              "Whether the records are added to the table, replace its rows, update them by"
                  + " key, or delete them.")
          .build();

  /** Whether the records replace or delete the rows that have their keys. */
  public boolean isByKey() {
    return this == UPSERT || this == DELETE;
  }

  public static WriteMode of(PropertyContext context) {
    return PropertyValues.choice(context, PROPERTY, WriteMode.class);
  }
}
