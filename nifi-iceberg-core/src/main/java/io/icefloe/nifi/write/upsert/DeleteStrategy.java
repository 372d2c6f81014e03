package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.write.FileChanges;
import org.apache.iceberg.data.Record;

/**
 * How an upsert deletes the stored rows that it replaces. Each such row is reported by key, and
 * also by address if it was looked up. An implementation uses whichever of the two it needs.
 */
interface DeleteStrategy extends AutoCloseable {

  /** Asks for the stored rows with this row's key to be deleted. Other columns are ignored. */
  default void deleteByKey(Record row) {}

  /** Asks for the row at this address to be deleted; see {@link StoredKeys#ADDRESS_BYTES}. */
  default void deleteByAddress(byte[] address) {}

  /** Writes the deletes that have been collected. */
  void writeTo(FileChanges changes);

  @Override
  void close();
}
