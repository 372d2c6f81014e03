package io.icefloe.nifi.convert.out;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The built-in output: an uncompressed Avro container file that loses nothing. */
public final class AvroFormat implements OutputFormat {
  /**
   * The key of the file header entry that holds the output's Iceberg schema. Its fields correspond
   * to the Avro schema's by position.
   */
  public static final String SCHEMA_KEY = "iceberg.schema";

  private final List<NestedField> sources;
  private final TypeMapping mapping;
  private final String icebergSchema;
  private final org.apache.avro.Schema avroSchema;
  private final List<Function<Record, Object>> getters;
  private final AvroEncoder[] encoders;

  AvroFormat(OutputColumns columns, TypeMapping mapping) {
    Schema schema = columns.schema(mapping);
    this.sources = columns.sources();
    this.mapping = mapping;
    this.icebergSchema = SchemaParser.toJson(schema);
    this.avroSchema = AvroSchemas.exact(schema.asStruct());
    this.getters = columns.getters(mapping);
    this.encoders = schema.columns().stream().map(AvroEncoders::of).toArray(AvroEncoder[]::new);
  }

  @Override
  public AvroOutput open(OutputStream out, Map<String, String> attributes) {
    // Avro normally picks a random sync marker. Deriving it from the fragment identifier gives a
    // split the same bytes when it is emitted again.
    String seed = attributes.getOrDefault("fragment.identifier", UUID.randomUUID().toString());
    byte[] marker = Hashing.murmur3_128().hashString(seed, UTF_8).asBytes();
    try {
      ByteArrayOutputStream header = new ByteArrayOutputStream();
      try (DataFileWriter<Object> empty = new DataFileWriter<>(new GenericDatumWriter<>())) {
        empty.setMeta(SCHEMA_KEY, icebergSchema).create(avroSchema, header, marker);
      }
      header.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new AvroOutput(this, out, marker);
  }

  /** The fields that the output's columns come from, in the output's order. */
  public List<NestedField> sources() {
    return sources;
  }

  /**
   * Returns an encoder that applies the type mapping to one column's values, or null if the mapping
   * does not change that column's type.
   */
  public @Nullable AvroEncoder conversion(int column) {
    Type source = sources.get(column).type();
    MappedType mapped = MappedType.of(source, mapping);
    return mapped.type().equals(source)
        ? null
        : (value, out) -> encoders[column].encode(mapped.convert(value), out);
  }

  /**
   * Whether the output has a nested column unchanged, and none of its fields as a column of its
   * own.
   */
  public boolean copiesWhole(NestedField column) {
    Set<Integer> inside = TypeUtil.indexById(StructType.of(column)).keySet();
    return sources.contains(column)
        && sources.stream()
            .allMatch(source -> source.equals(column) || !inside.contains(source.fieldId()))
        && conversion(sources.indexOf(column)) == null;
  }

  /** Encodes a row that starts with the projection's fields. */
  public void encode(Record row, AvroBuffer out) {
    for (int i = 0; i < encoders.length; i++) {
      encoders[i].encode(getters.get(i).apply(row), out);
    }
  }
}
