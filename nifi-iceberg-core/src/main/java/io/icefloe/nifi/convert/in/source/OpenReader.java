package io.icefloe.nifi.convert.in.source;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.avro.Schema;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;

/**
 * An open NiFi Record Reader with its stream and schema. It turns the reader's errors into faults.
 */
final class OpenReader implements Closeable {
  private static final Cache<String, Declared> DECLARED =
      CacheBuilder.newBuilder().maximumSize(100).expireAfterAccess(1, TimeUnit.HOURS).build();

  private final InputStream in;
  private final RecordReader reader;
  private final RecordSchema schema;
  private final @Nullable Declared declared;
  private boolean closed;

  private OpenReader(InputStream in, RecordReader reader) throws MalformedRecordException {
    this.in = in;
    this.reader = reader;
    this.schema = reader.getSchema();
    // An explicit schema, whether from a property or a registry, always has Avro schema text.
    boolean written = schema.getSchemaFormat().orElse("").equals("avro");
    this.declared =
        written && schema.getSchemaText().isPresent()
            ? DECLARED.asMap().computeIfAbsent(schema.getSchemaText().get(), Declared::new)
            : null;
  }

  static OpenReader open(
      RecordReaderFactory factory,
      Map<String, String> variables,
      InputStream content,
      long size,
      ComponentLog log) {
    try {
      return new OpenReader(content, factory.createRecordReader(variables, content, size, log));
    } catch (IOException
        | MalformedRecordException
        | SchemaNotFoundException
        | RuntimeException
        | StackOverflowError e) {
      RecordSources.close(content);
      throw ReadFaults.reader(e, 0);
    } catch (Error e) {
      RecordSources.close(content);
      throw e;
    }
  }

  InputStream content() {
    return in;
  }

  ReaderKind kind(String serviceName) {
    return ReaderKind.of(serviceName, reader);
  }

  RecordSchema recordSchema() {
    return schema;
  }

  /** Describes the records; {@code otherwise} is the origin of a schema that is not declared. */
  SourceSchema describe(RawSchema rawSchema, SourceSchema.Origin otherwise) {
    return declared == null || !declared.encoding.type().isStructType()
        ? SourceSchema.inferred(rawSchema, otherwise)
        : SourceSchema.typed(
            rawSchema,
            declared.encoding.type().asStructType(),
            SourceSchema.Origin.DECLARED,
            declared.avro);
  }

  /** The next record, uncoerced and with all its fields, or null. */
  @Nullable
  Record next(long number) {
    try {
      return reader.nextRecord(false, false);
    } catch (IOException | MalformedRecordException | RuntimeException | StackOverflowError e) {
      throw ReadFaults.reader(e, number);
    }
  }

  /** Reads to the end, and returns how many records that was. */
  long countRest() {
    long count = 0;
    while (next(count + 1) != null) {
      count++;
    }
    return count;
  }

  /** Decodes the logical types that NiFi does not know, or knows only in part. */
  RawRecord decode(RawRecord record, boolean countsInUtc) {
    if (declared == null) {
      return record;
    }
    Object decoded = (countsInUtc ? declared.fromCounts : declared.encoding).decode(record);
    return decoded instanceof RawRecord ? (RawRecord) decoded : record;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      RecordSources.close(reader);
    } finally {
      RecordSources.close(in);
    }
  }

  private static final class Declared {
    final FieldEncoding encoding;
    final FieldEncoding fromCounts;
    final Schema avro;

    Declared(String text) {
      avro = IcebergLibrary.INSTANCE.parseAvroSchema(text);
      encoding = AvroEncodings.of(avro, false);
      fromCounts = AvroEncodings.of(avro, true);
    }
  }
}
