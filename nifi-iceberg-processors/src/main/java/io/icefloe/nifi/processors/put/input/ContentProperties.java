package io.icefloe.nifi.processors.put.input;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.support.CsvProperties;
import io.icefloe.nifi.processors.support.PropertyValues;
import java.nio.charset.Charset;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;

/** PutIceberg's properties for the formats that it reads without a Record Reader. */
public final class ContentProperties {
  public static final PropertyDescriptor FORMAT =
      choice("content-format", "Content Format", ContentFormat.AVRO)
          .description(
              "The format of the incoming FlowFiles, which are read without a Record Reader."
                  + " It is ignored if Record Reader is set. Numbers are read exactly, and times"
                  + " keep their microseconds. ScanIceberg writes Avro by default.")
          .build();

  public static final CsvProperties CSV = new CsvProperties(FORMAT);

  public static final PropertyDescriptor SKIP_LINES =
      property(
              "csv-skip-lines",
              "CSV Lines to Skip",
              StandardValidators.NON_NEGATIVE_INTEGER_VALIDATOR)
          .description("How many lines to skip before the header, such as a title and blank lines.")
          .defaultValue("0")
          .required(true)
          .dependsOn(FORMAT, ContentFormat.CSV.name())
          .build();

  public static final PropertyDescriptor CHARACTER_SET =
      property(
              "character-set",
              "Character Set",
              PropertyValues.validator(ContentProperties::charset))
          .description("The encoding of the text, such as UTF-8, windows-1252, GBK or UTF-16.")
          .defaultValue("UTF-8")
          .required(true)
          .dependsOn(FORMAT, ContentFormat.CSV.name(), ContentFormat.JSON.name())
          .build();

  private ContentProperties() {}

  /** The built-in format in use, or null if a Record Reader takes its place. */
  public static @Nullable ContentFormat format(PropertyContext context) {
    return context.getProperty(InputProperties.READER).isSet()
        ? null
        : PropertyValues.choice(context, FORMAT, ContentFormat.class);
  }

  /**
   * Bad records keep their bytes by being encoded again, so the character set must work both ways.
   */
  static Charset charset(String name) {
    try {
      Charset charset = Charset.forName(name.trim());
      if (charset.canEncode()) {
        return charset;
      }
    } catch (IllegalArgumentException unknown) {
      // The message below says more than this one, which is only the name.
    }
    throw Fault.permanent(
        ErrorCode.BAD_SETTING,
        "\""
            + name
            + "\" is not a character set that can be used. Try one like UTF-8 or windows-1252.");
  }
}
