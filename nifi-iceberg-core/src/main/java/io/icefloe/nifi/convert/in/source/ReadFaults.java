package io.icefloe.nifi.convert.in.source;

import com.google.common.base.Throwables;
import io.icefloe.nifi.convert.SchemaRegistries;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.AvroContainer;
import java.io.EOFException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.apache.nifi.processor.exception.MissingFlowFileException;

/** Turns a failure to read a FlowFile's content into a fault with a message for the user. */
public final class ReadFaults {
  /** Matches the Java class names, of exceptions or of values, in Record Readers' messages. */
  private static final Pattern JAVA_NAMES =
      Pattern.compile(
          "(?:[a-z]+\\.){1,9}\\w*(?:Exception|Error): "
              + "| of type (?:class )?\\[*L?(?:[a-z]+\\.){1,9}[\\w$]+;?");

  private ReadFaults() {}

  static RuntimeException avro(Throwable thrown, long record) {
    if (thrown instanceof AvroContainer.NotAvro) {
      return Fault.permanent(
          ErrorCode.BAD_CONTENT,
          "the content is not an Avro container file. Set Content Format to the format that it has, or Record Reader to one that reads it.");
    }
    if (thrown instanceof AvroContainer.BlockTooLarge) {
      return Fault.permanent(
          ErrorCode.TOO_LARGE,
          "a block of the Avro file holds more than 128 MB. Write it with a smaller sync interval"
              + " or smaller records, or set Record Reader to an AvroReader.");
    }
    String detail = thrown instanceof EOFException ? "it ends too soon" : detail(thrown);
    return classify(
        thrown,
        String.format(
            "the Avro file is damaged%s (%s). Send it again.",
            record == 0 ? "" : " at record " + record, detail));
  }

  public static RuntimeException parquet(Throwable thrown, long record) {
    if (thrown instanceof StackOverflowError) {
      return RawValues.tooDeep();
    }
    // This is how Thrift says that a page header runs past the end of its column.
    String cause = detail(thrown);
    String detail = cause.contains("Socket is closed") ? "a page is cut short" : cause;
    return classify(
        thrown,
        String.format(
            "the Parquet file is damaged%s (%s). Send it again, and check that it is not several files joined together.",
            record == 0 ? "" : " at record " + record, detail));
  }

  static RuntimeException reader(Throwable thrown, long record) {
    if (thrown instanceof StackOverflowError) {
      return RawValues.tooDeep();
    }
    return classify(
        thrown,
        String.format(
            "the Record Reader cannot read %s (%s). Correct the content, or the reader's settings.",
            record == 0 ? "the content" : "record " + record, detail(thrown)));
  }

  private static RuntimeException classify(Throwable thrown, String message) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      // A fault is already classified, and a failure of NiFi's content repository does not mean
      // that the content is bad. Both are passed on unchanged.
      if (cause instanceof Fault
          || cause instanceof FlowFileAccessException
          || cause instanceof MissingFlowFileException) {
        return (RuntimeException) cause;
      }
    }
    return SchemaRegistries.didNotAnswer(thrown)
        ? Fault.temporary(
            "the Record Reader's schema registry did not answer (" + detail(thrown) + ").", thrown)
        : Fault.permanent(ErrorCode.BAD_CONTENT, message, thrown);
  }

  private static String detail(Throwable thrown) {
    Throwable root = Throwables.getRootCause(thrown);
    if (root instanceof NullPointerException || root instanceof ClassCastException) {
      return "it did not expect such content";
    }
    String message =
        root.getMessage() == null
            ? Fault.describe(root)
            : JAVA_NAMES.matcher(JsonValues.withoutJavaNames(root.getMessage())).replaceAll("");
    return StringUtils.abbreviate(StringUtils.normalizeSpace(message), 300);
  }
}
