package io.icefloe.nifi.scan.deletes;

import com.google.common.hash.Hashing;
import java.io.Closeable;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongConsumer;

/**
 * A thread-safe hash table from a deleted key, or a data file's path, to the delete files that
 * mention it. For a path it also holds the deleted positions. The caller says which delete files
 * apply, so one table serves all data files, with one look-up however many delete files there are.
 *
 * <p>It is built on {@link SpillingLongs} and not on a HashMap so that it can outgrow the heap.
 * {@code ScaleTest} applies five million deleted keys in a heap of 512 MB.
 */
final class DeleteHashTable implements Closeable {
  // An entry is NEXT, HASH and FIRST_POSTING, followed by its key. A posting records one delete
  // file's mention of that key. It is NEXT, FILE and COUNT, followed by COUNT positions.
  private static final int NEXT = 0;
  private static final int HASH = 1;
  private static final int FIRST_POSTING = 2;
  private static final int FILE = 1;
  private static final int COUNT = 2;
  private static final int BODY = 3;

  private final StampedLock lock = new StampedLock();
  private final SpillingLongs longs;
  private long buckets;
  private long bucketCount;
  private long entries;
  private boolean closed;

  DeleteHashTable(long memory) {
    this.longs = new SpillingLongs(memory);
  }

  void add(Key key, int file, long[] values, int count) {
    long stamp = lock.writeLock();
    try {
      long entry = find(key);
      if (entry == 0) {
        entry = insert(key);
      }
      long posting = longs.allocate((long) BODY + count);
      longs.set(posting + NEXT, longs.get(entry + FIRST_POSTING));
      longs.set(posting + FILE, file);
      longs.set(posting + COUNT, count);
      for (int i = 0; i < count; i++) {
        longs.set(posting + BODY + i, values[i]);
      }
      longs.set(entry + FIRST_POSTING, posting);
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  /** Whether any of {@code files} mentions the key. */
  boolean contains(Key key, BitSet files) {
    long stamp = lock.readLock();
    try {
      for (long posting = firstPosting(key); posting != 0; posting = longs.get(posting + NEXT)) {
        if (files.get((int) longs.get(posting + FILE))) {
          return true;
        }
      }
      return false;
    } finally {
      lock.unlockRead(stamp);
    }
  }

  /** Hands over the values that {@code files} have for the key. */
  void forEachValue(Key key, BitSet files, LongConsumer action) {
    long stamp = lock.readLock();
    try {
      for (long posting = firstPosting(key); posting != 0; posting = longs.get(posting + NEXT)) {
        if (files.get((int) longs.get(posting + FILE))) {
          long count = longs.get(posting + COUNT);
          for (long i = 0; i < count; i++) {
            action.accept(longs.get(posting + BODY + i));
          }
        }
      }
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private long firstPosting(Key key) {
    long entry = find(key);
    return entry == 0 ? 0 : longs.get(entry + FIRST_POSTING);
  }

  private long find(Key key) {
    if (closed) {
      throw new CancellationException("The reader is closed");
    }
    long entry = entries == 0 ? 0 : longs.get(bucket(key.hash));
    while (entry != 0 && !holds(entry, key)) {
      entry = longs.get(entry + NEXT);
    }
    return entry;
  }

  private boolean holds(long entry, Key key) {
    if (longs.get(entry + HASH) != key.hash) {
      return false;
    }
    for (int i = 0; i < key.words.length; i++) {
      if (longs.get(entry + BODY + i) != key.words[i]) {
        return false;
      }
    }
    return true;
  }

  private long insert(Key key) {
    if (entries == bucketCount) {
      grow();
    }
    long entry = longs.allocate((long) BODY + key.words.length);
    longs.set(entry + HASH, key.hash);
    for (int i = 0; i < key.words.length; i++) {
      longs.set(entry + BODY + i, key.words[i]);
    }
    link(entry);
    entries++;
    return entry;
  }

  private void grow() {
    long oldBuckets = buckets;
    long oldCount = bucketCount;
    long count = Math.max(1024, oldCount * 4);
    buckets = longs.allocate(count);
    bucketCount = count;
    for (long i = 0; i < oldCount; i++) {
      long entry = longs.get(oldBuckets + i);
      while (entry != 0) {
        long next = longs.get(entry + NEXT);
        link(entry);
        entry = next;
      }
    }
  }

  private void link(long entry) {
    long bucket = bucket(longs.get(entry + HASH));
    longs.set(entry + NEXT, longs.get(bucket));
    longs.set(bucket, entry);
  }

  private long bucket(long hash) {
    return buckets + (hash & (bucketCount - 1));
  }

  @Override
  public void close() {
    long stamp = lock.writeLock();
    try {
      closed = true;
      longs.close();
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  /**
   * A key's bytes with the number of its key space. Each set of key columns has its own space, so
   * that equal bytes from different columns do not match.
   */
  static final class Key {
    private final long hash;
    private final long[] words;

    Key(int space, byte[] bytes) {
      this.hash = Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
      this.words = new long[1 + (bytes.length + 7) / 8];
      words[0] = ((long) space << 32) | bytes.length;
      for (int i = 0; i < bytes.length; i++) {
        words[1 + i / 8] = (words[1 + i / 8] << 8) | (bytes[i] & 0xFF);
      }
    }
  }
}
