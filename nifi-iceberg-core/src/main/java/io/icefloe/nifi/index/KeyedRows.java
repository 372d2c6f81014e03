package io.icefloe.nifi.index;

import com.google.common.primitives.Bytes;
import javax.annotation.Nullable;

/**
 * A hash table of encoded rows that knows its size on the heap. An entry is one array: the key and
 * then the row. No key may be a prefix of another.
 *
 * <p>One thread fills it. Any number may read it once it has been safely published.
 */
final class KeyedRows {
  private static final int ARRAY_HEADER = 16;

  /** A hash and a reference. */
  private static final int SLOT_BYTES = 8;

  private byte[][] entries = new byte[16][];
  private int[] hashes = new int[entries.length];
  private int size;
  private long entryBytes;

  /** Returns false, and adds nothing, if the key is there already. */
  boolean add(byte[] key, byte[] row) {
    int hash = hash(key);
    int slot = slotOf(key, hash);
    if (entries[slot] != null) {
      return false;
    }
    entries[slot] = Bytes.concat(key, row);
    hashes[slot] = hash;
    entryBytes += ARRAY_HEADER + ((entries[slot].length + 7L) & ~7);
    if (++size > entries.length / 3 * 2) {
      grow();
    }
    return true;
  }

  /** The entry, whose row starts at the key's length, or null. */
  @Nullable
  byte[] find(byte[] key) {
    return entries[slotOf(key, hash(key))];
  }

  int size() {
    return size;
  }

  long heapBytes() {
    return entryBytes + (long) SLOT_BYTES * entries.length;
  }

  /** The key's slot, or else the free one where it belongs. */
  private int slotOf(byte[] key, int hash) {
    int mask = entries.length - 1;
    int slot = hash & mask;
    while (entries[slot] != null && !(hashes[slot] == hash && startsWith(entries[slot], key))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    byte[][] oldEntries = entries;
    int[] oldHashes = hashes;
    entries = new byte[Math.multiplyExact(oldEntries.length, 2)][];
    hashes = new int[entries.length];
    int mask = entries.length - 1;
    for (int old = 0; old < oldEntries.length; old++) {
      if (oldEntries[old] != null) {
        int slot = oldHashes[old] & mask;
        while (entries[slot] != null) {
          slot = (slot + 1) & mask;
        }
        entries[slot] = oldEntries[old];
        hashes[slot] = oldHashes[old];
      }
    }
  }

  private static boolean startsWith(byte[] entry, byte[] key) {
    if (entry.length < key.length) {
      return false;
    }
    for (int i = 0; i < key.length; i++) {
      if (entry[i] != key[i]) {
        return false;
      }
    }
    return true;
  }

  private static int hash(byte[] key) {
    long hash = 0;
    for (byte next : key) {
      hash = (hash + next) * 0x9E3779B97F4A7C15L;
    }
    return (int) (hash >>> 32);
  }
}
