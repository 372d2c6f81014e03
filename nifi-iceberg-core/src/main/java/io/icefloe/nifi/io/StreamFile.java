package io.icefloe.nifi.io;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A FlowFile's content as a file for a Parquet writer. Closing the file leaves the stream open. */
public final class StreamFile implements OutputFile {
  private final OutputStream out;

  public StreamFile(OutputStream out) {
    this.out = out;
  }

  @Override
  public PositionOutputStream create() {
    return new PositionOutputStream() {
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void write(int value) throws IOException {
        out.write(value);
        position++;
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        position += length;
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public String location() {
    return "the content";
  }

  @Override
  public InputFile toInputFile() {
    throw new UnsupportedOperationException("Content cannot be read while it is written");
  }
}
