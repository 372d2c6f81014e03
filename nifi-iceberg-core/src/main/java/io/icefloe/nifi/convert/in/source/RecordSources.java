package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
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
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordReaderFactory;

/** Opens FlowFile content as records: through a Record Reader, or as Avro when there is none. */
public final class RecordSources {
  private static final SourceSchema NO_SCHEMA =
      SourceSchema.inferred(new RawSchema(ImmutableList.of()), SourceSchema.Origin.VALUES);

  private static final ImmutableSet<String> STANDARD_READERS =
      ImmutableSet.of("AvroReader", "CSVReader", "JsonPathReader", "JsonTreeReader");

  private final @Nullable RecordReaderFactory factory;
  private final ComponentLog log;
  private final String readerName;

  public RecordSources(@Nullable RecordReaderFactory factory, ComponentLog log) {
    this.factory = factory;
    this.log = log;
    // A service is a proxy from another class loader; only this text gives away its class.
    this.readerName = StringUtils.substringBefore(String.valueOf(factory), "[");
  }

  /** Opens the content, which is read more than once if its schema has to be inferred. */
  public RecordSource open(
      Supplier<InputStream> content, long size, Map<String, String> variables) {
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
    OversizedText.refuse(content, size, readerName);
    RecordReaderFactory readers = factory;
    Function<InputStream, OpenReader> opener =
        in -> OpenReader.open(readers, variables, in, size, log);
    String name = readerName;
    if (!STANDARD_READERS.contains(name)) {
      // A service such as ReaderLookup hands out the readers of others, and may for each FlowFile.
      OpenReader reader = opener.apply(content.get());
      name += " " + reader.name();
      if (!StringUtils.containsAny(name, "CSVRecordReader", "Json", "Avro")) {
        return new ReaderSource(reader, ContentSyntax.of(name));
      }
      reader.close();
    }
    if (name.contains("Avro")) {
      return AvroRecords.open(content, size, opener);
    }
    return name.contains("Json")
        ? JsonRecords.open(content, opener)
        : CsvRecords.open(content, opener);
  }

  static void close(Closeable input) {
    try {
      input.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** No bytes are no records, whatever a reader would make of them. */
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
