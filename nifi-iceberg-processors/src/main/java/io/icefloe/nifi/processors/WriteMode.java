package io.icefloe.nifi.processors;

import org.apache.nifi.components.DescribedValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** What PutIceberg does about the rows that a table already has. */
enum WriteMode implements DescribedValue {
  APPEND("Append", "Adds the rows."),
  OVERWRITE("Overwrite", "Replaces the table, or a part of it, in one commit."),
  UPSERT("Upsert", "Keeps one row per key: inserts, updates and, with a Change Format, deletes.");

  static final PropertyDescriptor PROPERTY =
      new PropertyDescriptor.Builder()
          .name("write-mode")
          .displayName("Write Mode")
          .description("What happens to the rows that the table already has.")
          .allowableValues(WriteMode.class)
          .defaultValue(APPEND.name())
          .required(true)
          .build();

  private final String displayName;
  private final String description;

  WriteMode(String displayName, String description) {
    this.displayName = displayName;
    this.description = description;
  }

  static WriteMode of(PropertyContext context) {
    return Settings.choice(context, PROPERTY, WriteMode.class);
  }

  @Override
  public String getValue() {
    return name();
  }

  @Override
  public String getDisplayName() {
    return displayName;
  }

  @Override
  public String getDescription() {
    return description;
  }
}
