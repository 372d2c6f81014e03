package io.icefloe.nifi.table.types;

import io.icefloe.nifi.table.IcebergLibrary;
import java.util.Arrays;
import javax.annotation.Nullable;

/**
 * A value of a variant column, in the binary encoding that files store. Rows carry these bytes
 * untouched, because JSON cannot tell a date from text or a decimal from a double.
 */
public final class EncodedVariant {
  /** The names of the two parts, in every file format. */
  public static final String METADATA = "metadata";

  public static final String VALUE = "value";

  private final byte[] metadata;
  private final byte[] value;

  /** The arrays are kept, so they must not change afterwards. */
  public EncodedVariant(byte[] metadata, byte[] value) {
    this.metadata = metadata;
    this.value = value;
  }

  /** The dictionary of field names. */
  public byte[] metadata() {
    return metadata;
  }

  public byte[] value() {
    return value;
  }

  /** The value as JSON. Throws a runtime exception if the bytes are not a variant. */
  public String toJson() {
    return IcebergLibrary.INSTANCE.format3().toJson(this);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedVariant
        && Arrays.equals(metadata, ((EncodedVariant) other).metadata)
        && Arrays.equals(value, ((EncodedVariant) other).value);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(metadata) + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
