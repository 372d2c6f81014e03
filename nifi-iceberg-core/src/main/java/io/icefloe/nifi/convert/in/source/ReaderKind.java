package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableMap;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;

/**
 * The formats of NiFi's Record Readers that need special handling, and the one place that
 * recognizes them.
 *
 * <p>Record Readers live in another NAR, and a running NiFi wraps both the service and its readers
 * in proxies, so neither {@code instanceof} nor {@code getClass()} can identify them. The proxies
 * do forward {@code toString()}, whose result contains the name of the real class.
 */
enum ReaderKind {
  AVRO,
  JSON,
  CSV,
  PARQUET,
  XML,
  OTHER;

  private static final ImmutableMap<String, ReaderKind> STANDARD_SERVICES =
      ImmutableMap.of(
          "AvroReader", AVRO, "CSVReader", CSV, "JsonPathReader", JSON, "JsonTreeReader", JSON);

  /** The service's class name. NiFi prints a service as {@code JsonTreeReader[id=...]}. */
  static String serviceName(@Nullable RecordReaderFactory service) {
    return StringUtils.substringBefore(String.valueOf(service), "[");
  }

  /** The kind of one of NiFi's standard services, or null if a reader must be opened to tell. */
  static @Nullable ReaderKind ofStandardService(String serviceName) {
    return STANDARD_SERVICES.get(serviceName);
  }

  /** The text format that a service's name suggests, for use before any reader may be opened. */
  static ReaderKind guessTextFormat(String serviceName) {
    if (serviceName.contains("Json")) {
      return JSON;
    }
    if (serviceName.contains("XML")) {
      return XML;
    }
    return serviceName.contains("CSV") ? CSV : OTHER;
  }

  /** The kind of an open reader, from its class name and that of the service that created it. */
  static ReaderKind of(String serviceName, RecordReader reader) {
    String names = serviceName + " " + reader;
    if (names.contains("Avro")) {
      return AVRO;
    }
    if (names.contains("Json")) {
      return JSON;
    }
    if (names.contains("CSVRecordReader")) {
      return CSV;
    }
    if (names.contains("Parquet")) {
      return PARQUET;
    }
    return names.contains("XML") ? XML : OTHER;
  }

  ContentSyntax syntax() {
    switch (this) {
      case AVRO:
      case PARQUET:
        return ContentSyntax.BINARY;
      case JSON:
        return ContentSyntax.JSON;
      case XML:
        return ContentSyntax.XML;
      default:
        return ContentSyntax.OTHER;
    }
  }
}
