package io.icefloe.nifi.scan.split;

import io.icefloe.nifi.scan.Piece;
import java.util.List;

/**
 * Parts of data files that one thread reads, once. It becomes one FlowFile for each key range that
 * they can touch; those are released together, with consecutive fragment indexes.
 */
public final class Split {
  private final int index;
  private final int firstFragment;
  private final List<Piece> pieces;
  private final List<SplitRange> ranges;

  Split(int index, int firstFragment, List<Piece> pieces, List<SplitRange> ranges) {
    this.index = index;
    this.firstFragment = firstFragment;
    this.pieces = pieces;
    this.ranges = ranges;
  }

  public int index() {
    return index;
  }

  public int firstFragment() {
    return firstFragment;
  }

  List<Piece> pieces() {
    return pieces;
  }

  /** The data-file bytes to read. */
  public long length() {
    return pieces.stream().mapToLong(Piece::length).sum();
  }

  /** Adjacent ranges in rising order, then the null range if there is one. Never empty. */
  public List<SplitRange> ranges() {
    return ranges;
  }
}
