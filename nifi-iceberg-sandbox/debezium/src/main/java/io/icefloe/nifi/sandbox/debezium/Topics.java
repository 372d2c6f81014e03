package io.icefloe.nifi.sandbox.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.debezium.transforms.ExtractNewRecordState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Writes one connector's events as Kafka Connect would, one to a line, with their schemas. Each
 * table has two files: {@code TABLE.enveloped}, and {@code TABLE.unwrapped} for the same events
 * after {@code ExtractNewRecordState}.
 */
final class Topics {
  private final Path folder;
  private final JsonConverter json = new JsonConverter();
  private final ExtractNewRecordState<SourceRecord> unwrap = new ExtractNewRecordState<>();

  Topics(Path folder) {
    this.folder = folder;
    json.configure(Map.of("schemas.enable", "true"), false);
    unwrap.configure(
        Map.of(
            "delete.tombstone.handling.mode", "rewrite-with-tombstone",
            "add.fields", "op,table,lsn,source.ts_ms"));
  }

  void append(SourceRecord event) {
    String table = event.topic().substring(event.topic().lastIndexOf('.') + 1);
    append(table + ".unwrapped", unwrap.apply(event));
    append(table + ".enveloped", event);
  }

  private void append(String file, SourceRecord event) {
    byte[] value = json.fromConnectData(event.topic(), event.valueSchema(), event.value());
    String line = value == null ? "null" : new String(value, UTF_8);
    try {
      Files.writeString(folder.resolve(file), line + "\n", CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
