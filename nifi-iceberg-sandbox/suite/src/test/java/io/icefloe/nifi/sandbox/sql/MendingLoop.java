package io.icefloe.nifi.sandbox.sql;

import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Extension;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Copies a table in two splits that each have a bad record. ReplaceText mends what goes to {@code
 * invalid}, and sends it back into the same PutIceberg with the attributes that it came out with.
 */
final class MendingLoop {
  static final List<List<Object>> GOOD_ROWS = List.of(List.of(1L, 10L), List.of(4L, 40L));
  static final List<List<Object>> ALL_ROWS =
      List.of(List.of(1L, 10L), List.of(2L, 0L), List.of(3L, 0L), List.of(4L, 40L));

  private static final List<List<Object>> SOURCE =
      List.of(List.of(1L, "10"), List.of(2L, "n/a"), List.of(3L, "n/a"), List.of(4L, "40"));

  private final IcebergTable target;
  private final Group group;

  /** Returns once both splits and both mended FlowFiles are routed. */
  MendingLoop(Servers servers, Target mode) throws IOException {
    IcebergTable source = servers.table(schema(Types.StringType.get()), SOURCE);
    target = servers.table(schema(Types.LongType.get()), List.of());
    Flow flow = new Flow("Mend and " + mode.name());
    Service catalog = servers.sandbox().metastore().catalogService(flow);
    Processor scan =
        Sandbox.onTable(flow, "Scan", Kind.SCAN_ICEBERG, catalog, source.name(), Cell.at(0, 0))
            .set("record-writer", flow.service("Writer", Kind.JSON_WRITER))
            .set("split-key", "id")
            .set("split-count", "2");
    Processor put =
        Sandbox.onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, target.name(), Cell.at(0, 1))
            .set("record-reader", flow.service("Reader", Kind.JSON_READER))
            .set("max-invalid-records", "2");
    mode.properties().forEach(put::set);
    Processor mend =
        flow.processor("Mend", Extension.standardProcessor("ReplaceText"), Cell.at(-1, 1))
            .set("Regular Expression", "\\{\"record\":\\{\"id\":(\\d+),.*")
            .set("Replacement Value", "{\"id\":$1,\"amount\":0}")
            .terminate("failure");
    flow.connect(scan, "success", put);
    flow.connect(put, "invalid", mend);
    flow.connect(mend, "success", put);
    flow.collect(put, "success", Cell.at(0, 2));
    flow.collect(put, "staged", Cell.at(1, 2));
    group = servers.start(flow);
    servers.sandbox().nifi().await("four FlowFiles are routed", () -> routed() == 4);
    group.stop();
  }

  List<List<Object>> rows() {
    return target.rows();
  }

  List<String> errors() {
    return group.flowFiles("Put", "failure").stream().map(a -> a.get("iceberg.error")).toList();
  }

  private int routed() {
    return group.queued("Put", "staged")
        + group.queued("Put", "success")
        + group.queued("Put", "failure");
  }

  private static Schema schema(Type amount) {
    return new Schema(required(1, "id", Types.LongType.get()), required(2, "amount", amount));
  }
}
