package io.icefloe.nifi.convert.in.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.in.value.TextPacker;
import io.icefloe.nifi.error.Fault;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/**
 * What the built-in CSV and JSON sources share: a Jackson parser on {@link TextContent}, and the
 * place of the current record in that text.
 */
abstract class TextSource implements RecordSource {
  final TextContent text;

  /** The offset and the line at which the current record begins. */
  long start;

  long line = 1;
  long number;

  /** What is wrong with the current record in itself, if anything. */
  @Nullable BadRecord malformed;

  @SuppressWarnings("NullAway.Init") // A subclass starts the first parser when it is made.
  JsonParser parser;

  private @Nullable TextPacker packer;
  private boolean choseFastPath;
  private long parserOffset;
  private long linesBeforeParser;

  TextSource(TextContent text) {
    this.text = text;
    this.start = text.position();
  }

  /** Reads the next record, or returns null at the end. */
  abstract @Nullable RawRecord read() throws IOException;

  /** Passes rows on until one needs the general path, and returns how many it did. */
  abstract long pack(TextPacker rows, ChangeSink sink) throws IOException;

  /** The offset after the current record. */
  abstract long end() throws IOException;

  /** Makes a parser that begins at the text's position. */
  abstract JsonParser newParser() throws IOException;

  /** The fault for a record that is past the size limit. */
  Fault tooLong() {
    return SizeLimits.exceeded("the record on line " + line, SizeLimits.RECORD);
  }

  @Override
  public final @Nullable RawRecord next() {
    return reading(this::read);
  }

  @Override
  public final long passRows(StructType table, ConversionRules rules, ChangeSink sink) {
    if (!choseFastPath) {
      choseFastPath = true;
      packer = TextPacker.of(table, rules);
    }
    TextPacker rows = packer;
    return rows == null ? 0 : requireNonNull(reading(() -> pack(rows, sink)));
  }

  @Override
  public final long number() {
    return number;
  }

  @Override
  public void check() {
    if (malformed != null) {
      throw malformed;
    }
    if (isGarbled()) {
      throw new BadRecord(null, "it " + text.garbledReason());
    }
  }

  @Override
  public final OriginalRecord original() {
    return requireNonNull(
        reading(() -> new OriginalRecord(line, text.originalBytes(recordText()))));
  }

  @Override
  public final void close() {
    try (Closeable content = text) {
      parser.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final boolean isGarbled() {
    return text.mayBeGarbled(start) && TextContent.isGarbled(recordText());
  }

  final String recordText() {
    return requireNonNull(reading(() -> text.slice(start, end())));
  }

  /** Stands for a record that has no fields to show, because its syntax is wrong. */
  final RawRecord unparsed() {
    return new RawRecord(
        new RawSchema(ImmutableList.of("text")), new Object[] {TextContent.readable(recordText())});
  }

  /** Goes on with a new parser, from an offset at which line {@code lineThere} begins. */
  final void parseFrom(long offset, long lineThere) throws IOException {
    text.seek(offset);
    parserOffset = offset;
    linesBeforeParser = lineThere - 1;
    parser = newParser();
  }

  final long offsetOf(JsonLocation location) {
    return parserOffset + location.getCharOffset();
  }

  final long lineOf(JsonLocation location) {
    return linesBeforeParser + location.getLineNr();
  }

  /** Runs a step that reads the text, and turns its failures into faults. */
  final <T> @Nullable T reading(Step<T> step) {
    try {
      return step.run();
    } catch (TextContent.TooLong e) {
      throw tooLong();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  interface Step<T> {
    @Nullable
    T run() throws IOException;
  }
}
