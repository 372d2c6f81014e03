package io.icefloe.nifi.write;

import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import io.icefloe.nifi.write.staging.StagedFiles;
import java.util.List;
import org.apache.iceberg.Table;

/**
 * An operation that writes its rows straight into their final data files, even when they are
 * staged.
 */
public interface DataFileOperation extends WriteOperation {

  @Override
  FileBatch begin(Table table, WriteOptions options);

  @Override
  default PayloadWriter stage(Table table, WriteOptions options, String path) {
    return StagedFiles.writer(table, options, path);
  }

  @Override
  default WriteBatch resume(Table table, WriteOptions options, List<Payload> payloads) {
    FileBatch batch = begin(table, options);
    batch.adopt(payloads);
    return batch;
  }
}
