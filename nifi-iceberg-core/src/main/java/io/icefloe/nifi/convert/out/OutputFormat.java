package io.icefloe.nifi.convert.out;

import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Map;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** How rows become FlowFile content. All threads of a scan may share one. */
public interface OutputFormat {
  RowOutput open(OutputStream out, Map<String, String> attributes);

  /** Whether some column has microseconds that this format drops. */
  default boolean cutsMicroseconds() {
    return false;
  }

  /** Whether its outputs are faster with a {@code PackedRow} than with a generic one. */
  default boolean takesPackedRows() {
    return false;
  }

  /** How many outputs one thread may have open at once, given the heap that each takes. */
  default int mostOpen() {
    return 32;
  }

  /** An Avro container file, which needs no time zone. */
  static OutputFormat avro(OutputColumns columns, TypeMapping mapping) {
    return new AvroFormat(columns, mapping);
  }

  /** Whatever a Record Writer writes; {@code zone} makes instants of zoneless timestamps. */
  static OutputFormat records(
      RecordSetWriterFactory factory,
      ComponentLog log,
      OutputColumns columns,
      TypeMapping mapping,
      ZoneId zone) {
    return new RecordWriterFormat(factory, log, columns, mapping, zone);
  }
}
