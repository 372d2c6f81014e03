package io.icefloe.nifi.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Lists;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.spill.ExternalSorter.Entry;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;

/**
 * Runs of entries in one temporary file. The file lives only as long as its handle, so even a
 * killed process leaves nothing behind.
 */
final class SpillFile implements AutoCloseable {
  static final int BUFFER = 32 * 1024;

  private final FileChannel channel;
  private final List<Run> runs = new ArrayList<>();

  SpillFile() {
    this.channel = open();
  }

  /** Opens a temporary file that is deleted when the channel is closed. */
  static FileChannel open() {
    try {
      return FileChannel.open(
          Files.createTempFile("nifi-iceberg-", ".spill"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw fault(e);
    }
  }

  void append(Iterator<Entry> entries) {
    try {
      long start = channel.position();
      long count = 0;
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER));
      for (; entries.hasNext(); count++) {
        Entry entry = entries.next();
        out.writeLong((long) entry.key().length << 32 | entry.value().length);
        out.write(entry.key());
        out.write(entry.value());
      }
      out.flush();
      runs.add(new Run(start, count));
    } catch (IOException e) {
      throw fault(e);
    }
  }

  /** The runs in the order of writing. Each {@code get} starts a new reader with its own buffer. */
  List<Iterator<Entry>> runs() {
    return Lists.transform(runs, RunReader::new);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(channel);
  }

  static Fault fault(IOException e) {
    return Fault.permanent(
        ErrorCode.TOO_LARGE,
        String.format(
            "rows could not be sorted on disk in %s (%s). Make room there, or point"
                + " java.io.tmpdir at a larger disk.",
            System.getProperty("java.io.tmpdir"), e),
        e);
  }

  private static final class Run {
    final long start;
    final long count;

    Run(long start, long count) {
      this.start = start;
      this.count = count;
    }
  }

  private final class RunReader extends AbstractIterator<Entry> {
    private final DataInputStream in;
    private long left;

    RunReader(Run run) {
      this.in = new DataInputStream(new BufferedInputStream(new Cursor(run.start), BUFFER));
      this.left = run.count;
    }

    @Override
    protected @Nullable Entry computeNext() {
      if (left-- == 0) {
        return endOfData();
      }
      try {
        long lengths = in.readLong();
        byte[] key = new byte[(int) (lengths >>> 32)];
        byte[] value = new byte[(int) lengths];
        in.readFully(key);
        in.readFully(value);
        return new Entry(key, value);
      } catch (IOException e) {
        throw fault(e);
      }
    }
  }

  /** Reads from a position of its own, so that all runs share one handle. */
  private final class Cursor extends InputStream {
    private long position;

    Cursor(long position) {
      this.position = position;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int read = channel.read(ByteBuffer.wrap(into, offset, length), position);
      position += Math.max(read, 0);
      return read;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
  }
}
