package io.icefloe.nifi.processors.support;

import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.error.Fault;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;

/**
 * The CSV settings that PutIceberg and the scans share. Each shows only while its processor's
 * format is CSV.
 */
public final class CsvProperties {
  public final PropertyDescriptor separator;
  public final PropertyDescriptor nullText;

  private final PropertyDescriptor format;

  public CsvProperties(PropertyDescriptor format) {
    this.format = format;
    this.separator =
        property(
                "csv-separator",
                "CSV Separator",
                PropertyValues.validator(CsvDialect::parseSeparator))
            .description("The character between cells, such as ; or |. For a tab, type \\t.")
            .defaultValue(",")
            .required(true)
            .dependsOn(format, ContentFormat.CSV.name())
            .build();
    this.nullText =
        property("csv-null", "CSV Null")
            .description(
                "The text of a cell that means null, such as NULL or \\N. If not set, an empty"
                    + " cell means null. In quotes it is ordinary text, so \"\" is the empty string"
                    + " in a string column.")
            .dependsOn(format, ContentFormat.CSV.name())
            .build();
  }

  /**
   * The dialect. Call this only while the format is CSV, since hidden properties are not validated.
   */
  public CsvDialect dialect(PropertyContext context) {
    return new CsvDialect(
        context.getProperty(separator).getValue(), context.getProperty(nullText).getValue());
  }

  /** Refuses a text for null that cannot stand beside the separator. */
  public List<ValidationResult> validate(ValidationContext context) {
    try {
      if (ContentFormat.CSV.name().equals(context.getProperty(format).getValue())) {
        dialect(context);
      }
      return ImmutableList.of();
    } catch (Fault fault) {
      return ImmutableList.of(
          Descriptors.invalid(nullText.getDisplayName(), String.valueOf(fault.getMessage())));
    }
  }
}
