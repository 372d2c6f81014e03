package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.support.Descriptors.choice;

import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.processors.support.PropertyValues;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** What PutIceberg does about the rows that a table already has. */
public enum WriteMode implements Choice {
  @Means("Adds the rows.")
  APPEND,
  @Means(
      "Each batch replaces the table, or a part of it, in one commit. Unless Batch By is changed, a"
          + " batch is one FlowFile, or all fragments of one group such as a scan.")
  OVERWRITE,
  @Means("Keeps one row per key: inserts, updates and, with a Change Format, deletes.")
  UPSERT,
  @Means("Deletes the rows whose keys the records have. Other fields are ignored.")
  DELETE;

  public static final PropertyDescriptor PROPERTY =
      choice("write-mode", "Write Mode", APPEND)
          .description("What happens to the rows that the table already has.")
          .build();

  /** Whether the records replace or delete the rows that have their keys. */
  public boolean isByKey() {
    return this == UPSERT || this == DELETE;
  }

  public static WriteMode of(PropertyContext context) {
    return PropertyValues.choice(context, PROPERTY, WriteMode.class);
  }
}
