package io.icefloe.nifi.convert.in;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/**
 * What a FlowFile's first bytes show it to be, to name content that is not in the expected format.
 */
public enum ContentKind {
  AVRO("Obj\\x01", "an Avro file", ContentFormat.AVRO),
  // A page header or a footer follows the magic, which tells it from a CSV column named PAR1.
  PARQUET("PAR1[\\x00-\\x08\\x0E-\\x1F]", "a Parquet file", ContentFormat.PARQUET),
  JSON("(?:\\xEF\\xBB\\xBF)?\\s*(?:\\[\\s*)?\\{\\s*[\"}]", "JSON", ContentFormat.JSON),
  ORC(
      "ORC[\\x00-\\x08\\x0E-\\x1F\\x80-\\xFF]|ORC\\n[\\x00-\\x08]",
      "an ORC file",
      "Convert it to Parquet or Avro first"),
  XML(
      "(?:\\xEF\\xBB\\xBF)?\\s*<(?i:\\?xml|!doctype|html)",
      "XML or HTML",
      "For XML records, set Record Reader to an XMLReader"),
  GZIP("\\x1F\\x8B", "compressed with gzip", Advice.DECOMPRESS),
  ZSTD("\\x28\\xB5\\x2F\\xFD", "compressed with zstd", Advice.DECOMPRESS),
  BZIP2("BZh\\d1AY&SY", "compressed with bzip2", Advice.DECOMPRESS),
  XZ("\\xFD7zXZ\\x00", "compressed with xz", Advice.DECOMPRESS),
  LZ4("\\x04\\x22\\x4D\\x18", "compressed with lz4", Advice.DECOMPRESS),
  SNAPPY("\\x82SNAPPY|\\xFF\\x06\\x00\\x00sNaPpY", "compressed with snappy", Advice.DECOMPRESS),
  ZIP(
      "PK\\x03\\x04",
      "a ZIP archive or an Excel workbook",
      "Put UnpackContent before this processor, or save the sheet as CSV"),
  XLS("\\xD0\\xCF\\x11\\xE0", "an Excel workbook", "Save the sheet as CSV"),
  PDF("%PDF-", "a PDF document", "Send its data as CSV or JSON");

  /** How many of the content's first bytes are enough to tell its kind. */
  private static final int HEAD = 64;

  private final Pattern start;
  private final String description;
  private final String advice;
  private final @Nullable ContentFormat format;

  ContentKind(String start, String description, ContentFormat format) {
    this(start, description, "Set Content Format to " + format.getDisplayName(), format);
  }

  ContentKind(String start, String description, String advice) {
    this(start, description, advice, null);
  }

  ContentKind(String start, String description, String advice, @Nullable ContentFormat format) {
    this.start = Pattern.compile(start);
    this.description = description;
    this.advice = advice;
    this.format = format;
  }

  /** The first bytes of the content, each as the character of its value. */
  public static String head(Supplier<InputStream> content) {
    try (InputStream in = content.get()) {
      byte[] head = new byte[HEAD];
      return new String(head, 0, ByteStreams.read(in, head, 0, HEAD), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws a fault if the {@link #head} shows content of another kind than {@code expected}. */
  public static void refuseOthers(String head, ContentFormat expected) {
    for (ContentKind kind : values()) {
      if (kind.format != expected && kind.start.matcher(head).lookingAt()) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            String.format(
                "the content is %s, but Content Format is %s. %s.",
                kind.description, expected.getDisplayName(), kind.advice));
      }
    }
  }

  private static final class Advice {
    static final String DECOMPRESS =
        "Put CompressContent before this processor, with Mode set to decompress";
  }
}
