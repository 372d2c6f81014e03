package io.icefloe.nifi.parquet.write;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import javax.annotation.Nullable;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * Adapts an Iceberg output file to parquet-java's interface. Closing it closes the stream, if one
 * was opened.
 */
final class ParquetOutput implements OutputFile, Closeable {
  private final org.apache.iceberg.io.OutputFile file;
  private @Nullable OutputStream stream;
  private long length;

  ParquetOutput(org.apache.iceberg.io.OutputFile file) {
    this.file = file;
  }

  long length() {
    return length;
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    OutputStream out = new BufferedOutputStream(file.create());
    stream = out;
    return new PositionOutputStream() {
      @Override
      public long getPos() {
        return length;
      }

      @Override
      public void write(int value) throws IOException {
        out.write(value);
        length++;
      }

      @Override
      public void write(byte[] bytes, int offset, int count) throws IOException {
        out.write(bytes, offset, count);
        length += count;
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    throw new UnsupportedOperationException("Data files are never overwritten");
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    try (OutputStream out = stream) {
      stream = null;
      if (out != null) {
        // Java 8 would swallow a failure to flush if it were left to close.
        out.flush();
      }
    }
  }
}
