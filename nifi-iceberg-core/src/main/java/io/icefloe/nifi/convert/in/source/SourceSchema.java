package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import javax.annotation.Nullable;
import org.apache.avro.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types.StructType;

/** What a FlowFile's schema says about its records. */
public final class SourceSchema {
  /** How far the schema can be trusted to type a new column. */
  public enum Origin {
    /** Inferred from values that have types of their own, as in JSON. */
    VALUES,
    /** Inferred from text, in which numbers and booleans are still to be recognized. */
    TEXT,
    /** Given explicitly to a Record Reader. The records may have more fields than it declares. */
    DECLARED,
    /** An Avro or Parquet file's own, which every record follows. */
    EMBEDDED,
    /** The schema of the Iceberg table that the records came from. */
    ICEBERG
  }

  private final RawSchema rawSchema;
  private final @Nullable StructType types;
  private final Origin origin;
  private final @Nullable Schema avro;

  private SourceSchema(
      RawSchema rawSchema, @Nullable StructType types, Origin origin, @Nullable Schema avro) {
    this.rawSchema = rawSchema;
    this.types = types;
    this.origin = origin;
    this.avro = avro;
  }

  public static SourceSchema inferred(RawSchema rawSchema, Origin origin) {
    return new SourceSchema(rawSchema, null, origin, null);
  }

  public static SourceSchema typed(
      RawSchema rawSchema, StructType types, Origin origin, @Nullable Schema avro) {
    return new SourceSchema(rawSchema, types, origin, avro);
  }

  /** The same schema with fewer fields. */
  public SourceSchema only(RawSchema fields, @Nullable StructType theirTypes) {
    return new SourceSchema(fields, theirTypes, origin, avro);
  }

  public RawSchema rawSchema() {
    return rawSchema;
  }

  /** The fields' types, with placeholder ids, or null if the schema was inferred. */
  public @Nullable StructType types() {
    return types;
  }

  public Origin origin() {
    return origin;
  }

  /** Whether Kafka Connect wrote the schema, so that it names the encoding of every value. */
  public boolean isFromConnect() {
    return avro != null && AvroEncodings.isFromConnect(avro);
  }

  /** The namespace of the Avro schema, which may tell what wrote it. */
  @Nullable
  String namespace() {
    return avro == null ? null : avro.getNamespace();
  }

  /** Parses the Iceberg schema that a scan or an Iceberg writer left in {@code place}. */
  public static StructType parseIceberg(String json, String place) {
    try {
      return SchemaParser.fromJson(json).asStruct();
    } catch (IllegalArgumentException e) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the Iceberg schema in the %s cannot be read (%s). %s.",
              place,
              Fault.describe(e),
              IcebergLibrary.INSTANCE.hasFormat3()
                  ? "Send the file again"
                  : "For the types of table format 3, " + IcebergLibrary.USE_LATEST_NAR),
          e);
    }
  }
}
