package io.icefloe.nifi.io;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * A FlowFile's content as a file that can be read at any position. NiFi gives only streams, so a
 * step back opens the content again. A Parquet reader takes only a few.
 */
public final class ContentFile implements InputFile {
  private final Supplier<InputStream> content;
  private final long size;

  public ContentFile(Supplier<InputStream> content, long size) {
    this.content = content;
    this.size = size;
  }

  @Override
  public long getLength() {
    return size;
  }

  @Override
  public String location() {
    return "the content";
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public SeekableInputStream newStream() {
    return new SeekableInputStream() {
      private InputStream in = content.get();
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void seek(long target) throws IOException {
        if (target < position) {
          // A session allows one open stream for each FlowFile.
          in.close();
          in = content.get();
          position = 0;
        }
        ByteStreams.skipFully(in, target - position);
        position = target;
      }

      @Override
      public int read() throws IOException {
        int value = in.read();
        position += value < 0 ? 0 : 1;
        return value;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        position += Math.max(0, count);
        return count;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }
}
