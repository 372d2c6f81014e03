package io.icefloe.nifi.parquet.read;

/** The values of a page that are not null, in their physical type. */
abstract class PageValues {
  /** After {@link #nextBytes}, the value is in this array, from {@link #offset} on. */
  byte[] array = {};

  int offset;

  abstract boolean nextBoolean();

  abstract int nextInt();

  abstract long nextLong();

  abstract float nextFloat();

  abstract double nextDouble();

  /** Moves to the next binary value, and returns its length. */
  abstract int nextBytes();
}
