package io.icefloe.nifi.spill;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.util.ByteBuffers;

/**
 * A map of bytes that may outgrow memory. It is for work that must jump between keys; {@link
 * ExternalSorter} is faster for anything that can be done in key order.
 *
 * <p>Whenever memory is full, its entries move to a hash table in a temporary file. The file begins
 * with the offset of each bucket's newest entry, and each entry has that of the one before it.
 */
public final class SpillMap implements Closeable {
  /** The heap that an entry takes beyond its bytes: a map's node, a buffer and two arrays. */
  private static final int OVERHEAD = 144;

  private static final int ENTRY_HEADER = Long.BYTES + 2 * Integer.BYTES;
  private static final long NO_ENTRY = 0;

  private final long memory;
  private final long buckets;
  private final Map<ByteBuffer, byte[]> held = new HashMap<>();
  private long heldBytes;
  private @Nullable FileChannel file;
  private long end;

  /** Look-ups on disk slow down if there are many more keys than {@code expectedKeys}. */
  public SpillMap(long memory, long expectedKeys) {
    this.memory = memory;
    this.buckets = Math.max(1, expectedKeys);
    this.end = buckets * Long.BYTES;
  }

  /** Sets a key's value. The arrays are kept, so they must not change afterwards. */
  public void put(byte[] key, byte[] value) {
    byte[] old = held.put(ByteBuffer.wrap(key), value);
    heldBytes +=
        old == null ? (long) key.length + value.length + OVERHEAD : value.length - old.length;
    if (heldBytes >= memory) {
      try {
        spill();
      } catch (IOException e) {
        throw SpillFile.fault(e);
      }
    }
  }

  public @Nullable byte[] get(byte[] key) {
    byte[] value = held.get(ByteBuffer.wrap(key));
    try {
      return value != null || file == null ? value : find(key);
    } catch (IOException e) {
      throw SpillFile.fault(e);
    }
  }

  /** Frees the memory and the disk space. */
  @Override
  public void close() {
    held.clear();
    IOUtils.closeQuietly(file);
  }

  private void spill() throws IOException {
    if (file == null) {
      file = SpillFile.open();
      // Java does not promise that the part of a file that a write skips is zero.
      for (long at = 0; at < end; at += SpillFile.BUFFER) {
        write(at, new byte[(int) Math.min(SpillFile.BUFFER, end - at)]);
      }
    }
    for (Map.Entry<ByteBuffer, byte[]> entry : held.entrySet()) {
      byte[] key = ByteBuffers.toByteArray(entry.getKey());
      byte[] value = entry.getValue();
      long bucket = bucketOf(key);
      byte[] stored =
          ByteBuffer.allocate(ENTRY_HEADER + key.length + value.length)
              .put(read(bucket, Long.BYTES))
              .putInt(key.length)
              .putInt(value.length)
              .put(key)
              .put(value)
              .array();
      write(end, stored);
      write(bucket, Longs.toByteArray(end));
      end += stored.length;
    }
    held.clear();
    heldBytes = 0;
  }

  private @Nullable byte[] find(byte[] key) throws IOException {
    long at = Longs.fromByteArray(read(bucketOf(key), Long.BYTES));
    while (at != NO_ENTRY) {
      ByteBuffer header = ByteBuffer.wrap(read(at, ENTRY_HEADER));
      long earlier = header.getLong();
      if (header.getInt() == key.length
          && Arrays.equals(read(at + ENTRY_HEADER, key.length), key)) {
        return read(at + ENTRY_HEADER + key.length, header.getInt());
      }
      at = earlier;
    }
    return null;
  }

  private long bucketOf(byte[] key) {
    return Math.floorMod(Hashing.murmur3_128().hashBytes(key).asLong(), buckets) * Long.BYTES;
  }

  private byte[] read(long at, int length) throws IOException {
    byte[] bytes = new byte[length];
    for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
      if (requireNonNull(file).read(rest, at + rest.position()) < 0) {
        throw new EOFException();
      }
    }
    return bytes;
  }

  private void write(long at, byte[] bytes) throws IOException {
    for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
      requireNonNull(file).write(rest, at + rest.position());
    }
  }
}
