package io.icefloe.nifi.convert.in.source;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.AvroBlock;
import io.icefloe.nifi.io.AvroContainer;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;

/** Reads an Avro container file directly, which keeps microseconds and every other detail. */
final class AvroSource implements RecordSource {

  // Parsing a header costs more than reading the few records of a small FlowFile.
  private static final Cache<List<String>, Compiled> COMPILED =
      CacheBuilder.newBuilder().maximumSize(100).expireAfterAccess(1, TimeUnit.HOURS).build();

  private final InputStream in;
  private final AvroContainer file;
  private final Compiled compiled;
  private @Nullable AvroBlock block;
  private @Nullable StructType packedFor;
  private @Nullable AvroPacker packer;
  private long leftInBlock;
  private long number;

  AvroSource(InputStream in, long size) throws IOException {
    this.in = in;
    this.file = new AvroContainer(in, size);
    List<String> schemas = ImmutableList.of(file.schemaJson(), file.header(AvroFormat.SCHEMA_KEY));
    this.compiled =
        COMPILED.asMap().computeIfAbsent(schemas, key -> new Compiled(key.get(0), key.get(1)));
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      while (block == null || leftInBlock == 0) {
        if (block != null && !block.isAtEnd()) {
          throw new IOException("a block holds more than its records");
        }
        block = file.nextBlock();
        if (block == null) {
          return null;
        }
        leftInBlock = file.blockRecords();
      }
      RawRecord record = (RawRecord) requireNonNull(compiled.decoder.read(block));
      if (record.size() == 0) {
        // This is checked only once a record is read, because NiFi also writes a schema without
        // fields for a FlowFile that has no records.
        throw withoutFields();
      }
      leftInBlock--;
      number++;
      return record;
    } catch (IOException | RuntimeException e) {
      throw ReadFaults.avro(e, number + 1);
    }
  }

  /** Stops at the end of the block, so that only {@link #next} need deal with a damaged file. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public long passRows(StructType table, ConversionRules rules, ChangeSink sink) {
    if (table != packedFor) {
      packedFor = table;
      packer =
          compiled
              .packer(table)
              .filter(found -> found.absent().stream().allMatch(rules::mayLack))
              .orElse(null);
    }
    if (block == null || packer == null) {
      return 0;
    }
    long before = number;
    for (; leftInBlock > 0; leftInBlock--, number++) {
      int start = block.position();
      PackedRow row = packer.read(block);
      if (row == null || !sink.tryPut(row)) {
        block.rewind(start);
        break;
      }
    }
    return number - before;
  }

  private static Fault withoutFields() {
    return Fault.permanent(
        ErrorCode.BAD_CONTENT,
        "the Avro file does not hold records with fields. Write it with a record"
            + " schema, whose fields name the columns.");
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public ContentSyntax syntax() {
    return ContentSyntax.BINARY;
  }

  @Override
  public SourceSchema schema() {
    return compiled.schema;
  }

  @Override
  public void close() {
    RecordSources.close(in);
  }

  private static final class Compiled {
    final AvroDecoders.Decoder decoder;
    final SourceSchema schema;
    private final Cache<StructType, Optional<AvroPacker>> packers =
        CacheBuilder.newBuilder().maximumSize(16).build();
    private final Function<StructType, Optional<AvroPacker>> packing;

    Compiled(String avroText, String icebergText) {
      Schema avro = IcebergLibrary.INSTANCE.parseAvroSchema(avroText);
      Type declared = AvroEncodings.of(avro, true).type();
      if (avro.getType() != Schema.Type.RECORD) {
        throw withoutFields();
      }
      StructType original =
          icebergText.isEmpty()
              ? null
              : SourceSchema.parseIceberg(icebergText, "Avro file's header");
      if (original != null && original.fields().size() != avro.getFields().size()) {
        // A tool that changed the records has copied the header.
        original = null;
      }
      StructType types = original == null ? declared.asStructType() : original;
      decoder = AvroDecoders.of(avro, original);
      StructType known = original;
      packing = table -> AvroPacker.of(avro, known, table);
      schema =
          SourceSchema.typed(
              AvroDecoders.rawSchema(avro, original == null ? null : original.fields()),
              types,
              original == null ? SourceSchema.Origin.EMBEDDED : SourceSchema.Origin.ICEBERG,
              avro);
    }

    Optional<AvroPacker> packer(StructType table) {
      return packers.asMap().computeIfAbsent(table, packing);
    }
  }
}
