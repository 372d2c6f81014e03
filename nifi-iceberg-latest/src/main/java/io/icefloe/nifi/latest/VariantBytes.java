package io.icefloe.nifi.latest;

import io.icefloe.nifi.table.types.EncodedVariant;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Converts between the bytes of a variant and Iceberg's view of them. */
final class VariantBytes {
  private VariantBytes() {}

  static Variant decode(EncodedVariant variant) {
    VariantMetadata metadata = Variants.metadata(buffer(variant.metadata()));
    return Variant.of(metadata, Variants.value(metadata, buffer(variant.value())));
  }

  static byte[] of(VariantMetadata metadata) {
    byte[] bytes = new byte[metadata.sizeInBytes()];
    metadata.writeTo(buffer(bytes), 0);
    return bytes;
  }

  static byte[] of(VariantValue value) {
    byte[] bytes = new byte[value.sizeInBytes()];
    value.writeTo(buffer(bytes), 0);
    return bytes;
  }

  static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
