package io.icefloe.nifi.convert.out;

import java.util.stream.Stream;

/** File name extensions by MIME type. */
final class Extensions {
  private Extensions() {}

  static String of(String mimeType) {
    return Stream.of("avro", "parquet", "json", "csv", "xml")
        .filter(mimeType::contains)
        .findFirst()
        .map(format -> "." + format)
        .orElse("");
  }
}
