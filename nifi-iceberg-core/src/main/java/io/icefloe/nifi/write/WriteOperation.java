package io.icefloe.nifi.write;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.write.files.StorableRows;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import java.util.List;
import org.apache.iceberg.Table;

/** What a FlowFile is to do to a table: a write mode with its settings evaluated. */
public interface WriteOperation {

  /** Text that is the same for two intents only if their rows may share a commit. */
  String signature();

  /** Says what would be done to the table as it is now, or throws the fault that would stop it. */
  String explain(Table table);

  /** Wraps a sink so that it rejects the rows that this intent cannot take. */
  default ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    return StorableRows.guard(sink, table, options, null);
  }

  WriteBatch begin(Table table, WriteOptions options);

  /** Starts to write one fragment, invisibly; {@code path} is where its payload goes. */
  PayloadWriter stage(Table table, WriteOptions options, String path);

  /** Adds staged fragments, in order, to a batch of this intent. */
  WriteBatch resume(Table table, WriteOptions options, List<Payload> payloads);
}
