package io.icefloe.nifi.scan.deletes;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A Bloom filter of longs with one hash function, which spares most rows the encoding and look-up
 * of their key. It never rules out a number that was added. Guava's would box and hash each row's
 * key with Murmur3, in the inner loop of the benchmark's {@code scan-deletes} case. Thread-safe.
 */
final class NumberSieve {
  private static final int HASH_BITS = 20;

  private final AtomicLongArray words = new AtomicLongArray((1 << HASH_BITS) / Long.SIZE);

  void add(long number) {
    int bit = hash(number);
    words.accumulateAndGet(bit / Long.SIZE, 1L << bit, (word, more) -> word | more);
  }

  boolean mayHold(long number) {
    int bit = hash(number);
    return (words.get(bit / Long.SIZE) & (1L << bit)) != 0;
  }

  private static int hash(long number) {
    return (int) ((number * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - HASH_BITS));
  }
}
