package io.icefloe.nifi.table.types;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;

/**
 * The kind of an Iceberg type. Shared code switches on this and not on Iceberg's {@code TypeID},
 * whose constants differ between releases.
 */
public enum TypeKind {
  BOOLEAN,
  INTEGER,
  LONG,
  FLOAT,
  DOUBLE,
  DECIMAL,
  DATE,
  TIME,
  /** In microseconds or nanoseconds, with or without a zone. {@link TimestampCodec} tells which. */
  TIMESTAMP,
  STRING,
  UUID,
  FIXED,
  BINARY,
  /** Geometry or geography. A value is a buffer of well-known binary (WKB). */
  GEOSPATIAL,
  /** A value is an {@link EncodedVariant}. */
  VARIANT,
  /** A column whose type is still to be chosen. It is always null, and files do not store it. */
  UNKNOWN,
  STRUCT,
  LIST,
  MAP;

  private static final Map<TypeID, TypeKind> BY_ID =
      Maps.toMap(Arrays.asList(TypeID.values()), id -> named(id.name()));

  public static TypeKind of(Type type) {
    return requireNonNull(BY_ID.get(type.typeId()));
  }

  /**
   * Whether values of a type have an order, so that they can be keys and be compared in filters.
   */
  public static boolean isComparable(Type type) {
    return type.isPrimitiveType() && of(type) != GEOSPATIAL && of(type) != UNKNOWN;
  }

  /** Whether a type exists only in table format 3 and later. */
  public static boolean needsFormat3(Type type) {
    return of(type) == TIMESTAMP
        ? TimestampCodec.of(type).hasNanos()
        : !type.isNestedType() && !isComparable(type);
  }

  private static TypeKind named(String id) {
    if (id.equals("GEOMETRY") || id.equals("GEOGRAPHY")) {
      return GEOSPATIAL;
    }
    return id.equals("TIMESTAMP_NANO") ? TIMESTAMP : valueOf(id);
  }
}
