package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordReaderFactory;

/** Opens FlowFile content as records: through a Record Reader, or as Avro when there is none. */
public final class RecordSources {
  private static final SourceSchema NO_SCHEMA =
      SourceSchema.inferred(new RawSchema(ImmutableList.of()), SourceSchema.Origin.VALUES);

  private final @Nullable RecordReaderFactory factory;
  private final ComponentLog log;
  private final String serviceName;

  public RecordSources(@Nullable RecordReaderFactory factory, ComponentLog log) {
    this.factory = factory;
    this.log = log;
    this.serviceName = ReaderKind.serviceName(factory);
  }

  /**
   * Opens the content, which is read more than once if its schema has to be inferred.
   *
   * @param table helps to tell a CSV header from a title, and has no columns if it is not known
   */
  public RecordSource open(
      Supplier<InputStream> content, long size, Map<String, String> variables, StructType table) {
    if (size == 0) {
      return new Empty();
    }
    if (factory == null) {
      InputStream in = content.get();
      try {
        return new AvroSource(in, size);
      } catch (IOException | RuntimeException e) {
        close(in);
        throw ReadFaults.avro(e, 1);
      } catch (Error e) {
        close(in);
        throw e;
      }
    }
    OversizedText.refuse(content, size, ReaderKind.guessTextFormat(serviceName));
    RecordReaderFactory readers = factory;
    Function<InputStream, OpenReader> opener =
        in -> OpenReader.open(readers, variables, in, size, log);
    ReaderKind kind = ReaderKind.ofStandardService(serviceName);
    if (kind == null) {
      // A service such as ReaderLookup delegates to another service, which it may choose anew for
      // each FlowFile, so only an open reader shows the format.
      OpenReader reader = opener.apply(content.get());
      kind = reader.kind(serviceName);
      if (kind != ReaderKind.AVRO && kind != ReaderKind.JSON && kind != ReaderKind.CSV) {
        return new ReaderSource(reader, kind.syntax());
      }
      // The sources for these three formats open readers of their own.
      reader.close();
    }
    if (kind == ReaderKind.AVRO) {
      return AvroRecords.open(content, size, opener);
    }
    return kind == ReaderKind.JSON
        ? JsonRecords.open(content, opener)
        : CsvRecords.open(content, opener, table);
  }

  /** A source without records. */
  public static RecordSource empty() {
    return new Empty();
  }

  public static void close(Closeable input) {
    try {
      input.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The source for empty content, which has no records whatever a Record Reader would report. */
  private static final class Empty implements RecordSource {
    @Override
    public @Nullable RawRecord next() {
      return null;
    }

    @Override
    public long number() {
      return 0;
    }

    @Override
    public SourceSchema schema() {
      return NO_SCHEMA;
    }

    @Override
    public void close() {}
  }
}
