package io.icefloe.nifi.write;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.write.files.StorableRows;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import java.util.List;
import org.apache.iceberg.Table;

/**
 * A write mode with its settings evaluated for one FlowFile: an append, an overwrite or an upsert.
 */
public interface WriteOperation {

  /** Text that is the same for two operations only if their rows may share a commit. */
  String signature();

  /** Says what would be done to the table as it is now, or throws the fault that would stop it. */
  String explain(Table table);

  /** Wraps a sink so that it rejects, as bad records, the rows that this operation cannot write. */
  default ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    return StorableRows.guard(sink, table, options, null);
  }

  WriteBatch begin(Table table, WriteOptions options);

  /**
   * Starts to stage one fragment, where no reader of the table sees it. Its payload goes to {@code
   * path}.
   */
  PayloadWriter stage(Table table, WriteOptions options, String path);

  /** Makes a batch from the payloads of staged fragments, which are in order. */
  WriteBatch resume(Table table, WriteOptions options, List<Payload> payloads);
}
