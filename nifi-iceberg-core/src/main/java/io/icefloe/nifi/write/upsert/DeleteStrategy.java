package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.write.FileChanges;
import org.apache.iceberg.data.Record;

/** One strategy's way to take old rows out. It is told of each both by key and by address. */
interface DeleteStrategy extends AutoCloseable {

  /** A row, of which only the key counts, whose key's stored rows are to go. */
  default void key(Record row) {}

  /** A stored row that is to go; see {@link StoredKeys#ADDRESS_BYTES}. */
  default void address(byte[] address) {}

  void writeTo(FileChanges changes);

  @Override
  void close();
}
