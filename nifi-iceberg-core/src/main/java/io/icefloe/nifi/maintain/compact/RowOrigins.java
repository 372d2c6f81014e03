package io.icefloe.nifi.maintain.compact;

import com.google.common.primitives.Ints;
import io.icefloe.nifi.spill.ExternalSorter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Remembers where each rewritten row came from, so that a delete of the old row can follow it. It
 * takes eight bytes a row, on disk once they outgrow a megabyte.
 */
final class RowOrigins implements AutoCloseable {
  private static final int POSITION_BITS = 40;
  private static final long MEMORY = 1 << 20;
  private static final int BLOCK_BYTES = 8 << 10;

  /** Takes one rewritten row. */
  interface Visitor {
    void visit(int input, long inputPosition, String output, long outputPosition);
  }

  private final ExternalSorter blocks = new ExternalSorter(MEMORY);
  private final List<String> outputs = new ArrayList<>();
  private final Map<String, Integer> outputIndexes = new HashMap<>();
  private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
  private String blockOutput = "";

  /** The tag of the row at a position of the group's {@code input}th file. */
  static long tag(int input, long position) {
    return (long) input << POSITION_BITS | position;
  }

  void wrote(String output, long tag) {
    if (!block.hasRemaining() || !output.equals(blockOutput)) {
      endBlock();
      blockOutput = output;
    }
    block.putLong(tag);
  }

  /** Visits the rows of each output file in their order. */
  void forEach(Visitor visitor) {
    endBlock();
    long[] positions = new long[outputs.size()];
    for (Iterator<ExternalSorter.Entry> entries = blocks.sorted(); entries.hasNext(); ) {
      ExternalSorter.Entry entry = entries.next();
      int output = Ints.fromByteArray(entry.key());
      for (ByteBuffer tags = ByteBuffer.wrap(entry.value()); tags.hasRemaining(); ) {
        long tag = tags.getLong();
        visitor.visit(
            (int) (tag >>> POSITION_BITS),
            tag & ((1L << POSITION_BITS) - 1),
            outputs.get(output),
            positions[output]++);
      }
    }
  }

  @Override
  public void close() {
    blocks.close();
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer was allocated here.
  private void endBlock() {
    if (block.position() == 0) {
      return;
    }
    int output = outputIndexes.computeIfAbsent(blockOutput, path -> outputs.size());
    if (output == outputs.size()) {
      outputs.add(blockOutput);
    }
    blocks.add(Ints.toByteArray(output), Arrays.copyOf(block.array(), block.position()));
    block.clear();
  }
}
