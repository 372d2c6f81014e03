package io.icefloe.nifi.sandbox.sql;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;

/**
 * What a {@link Step} needs in order to add its processor.
 *
 * @param flow the group that the processor goes into
 * @param orders the table that SQL processors read
 * @param copy the table with the same rows that ScanIceberg reads
 */
record Canvas(
    Flow flow,
    Service database,
    Service catalog,
    Service reader,
    Service writer,
    Orders orders,
    IcebergTable copy) {

  Canvas inside(Flow child) {
    return new Canvas(child, database, catalog, reader, writer, orders, copy);
  }

  /** Adds a processor that is named after its class. */
  Processor add(Kind kind, Cell cell) {
    return flow.processor(kind.type().replaceAll(".*\\.", ""), kind, cell);
  }
}
