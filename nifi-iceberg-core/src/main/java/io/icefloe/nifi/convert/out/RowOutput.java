package io.icefloe.nifi.convert.out;

import java.io.Closeable;
import java.util.Map;
import org.apache.iceberg.data.Record;

/** The content of one FlowFile. Not thread-safe; closing it leaves the stream open. */
public interface RowOutput extends Closeable {
  /** Writes a row that starts with the fields of {@link OutputColumns#projection()}. */
  void write(Record row);

  String mimeType();

  /** The end of a file name, such as {@code .avro}; empty for an unknown format. */
  default String extension() {
    return Extensions.of(mimeType());
  }

  /** Completes the content, and returns the attributes that its format asks for. */
  Map<String, String> finish();
}
