package io.icefloe.nifi.convert.in.text;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.convert.in.ContentKind;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.RecordSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types.StructType;

/**
 * Opens the built-in CSV and JSON input. In both methods, {@code head} is the content's {@link
 * ContentKind#head}.
 */
public final class TextSources {
  private TextSources() {}

  /**
   * Reads the header, and refuses one that cannot be meant for the table, which may have no columns
   * yet.
   */
  public static RecordSource csv(
      InputStream in,
      String head,
      Charset charset,
      CsvDialect dialect,
      int skippedLines,
      StructType table) {
    return open(
        in,
        () -> {
          CsvSource source = new CsvSource(new TextContent(in, head, charset), dialect);
          source.reading(() -> source.readHeader(skippedLines, table));
          return source;
        });
  }

  /**
   * Each record's schema has the names of the records up to it. Unless the first record's names are
   * {@code enough}, an extra pass gives it those of all the later records too.
   */
  public static RecordSource json(
      Supplier<InputStream> content, String head, Charset charset, Predicate<RawSchema> enough) {
    JsonNames names = new JsonNames();
    Supplier<RecordSource> source =
        () -> {
          InputStream in = content.get();
          return open(in, () -> new JsonSource(new TextContent(in, head, charset), names));
        };
    try (RecordSource survey = source.get()) {
      RawRecord record = survey.next();
      if (record != null && !enough.test(record.rawSchema())) {
        while (record != null) {
          record = survey.next();
        }
      }
    }
    return source.get();
  }

  private static RecordSource open(InputStream in, TextSource.Step<RecordSource> opener) {
    try (Closer onFailure = Closer.create()) {
      try {
        return requireNonNull(opener.run());
      } catch (IOException | RuntimeException | Error e) {
        onFailure.register(in);
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
