package io.icefloe.nifi.io;

import java.nio.ByteBuffer;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A file whose content has been read and checked, for one of Iceberg's readers to decode. */
public final class InMemoryFile implements InputFile {
  private final String location;
  private final byte[] content;

  public InMemoryFile(String location, byte[] content) {
    this.location = location;
    this.content = content;
  }

  @Override
  public long getLength() {
    return content.length;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public SeekableInputStream newStream() {
    ByteBuffer bytes = ByteBuffer.wrap(content);
    return new SeekableInputStream() {
      @Override
      public long getPos() {
        return bytes.position();
      }

      @Override
      public void seek(long position) {
        bytes.position(Math.toIntExact(position));
      }

      @Override
      public int read() {
        return bytes.hasRemaining() ? bytes.get() & 0xFF : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        int count = Math.min(length, bytes.remaining());
        bytes.get(into, offset, count);
        return count == 0 && length > 0 ? -1 : count;
      }
    };
  }
}
