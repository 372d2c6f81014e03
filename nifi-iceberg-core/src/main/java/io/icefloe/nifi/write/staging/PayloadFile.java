package io.icefloe.nifi.write.staging;

import java.io.IOException;
import java.util.zip.CRC32;
import javax.annotation.Nullable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** An output file that measures the length and checksum of a payload as it is written. */
final class PayloadFile implements OutputFile {
  private final OutputFile file;
  private final CRC32 checksum = new CRC32();
  private long length;

  PayloadFile(FileIO io, String path) {
    this.file = io.newOutputFile(path);
  }

  /** Call once the file is closed. The last two arguments are as in {@link Payload}. */
  Payload payload(String path, @Nullable Integer specId, boolean partial) {
    return new Payload(path, length, checksum.getValue(), specId, partial);
  }

  @Override
  public PositionOutputStream create() {
    PositionOutputStream out = file.create();
    return new PositionOutputStream() {
      @Override
      public long getPos() {
        return length;
      }

      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int count) throws IOException {
        out.write(bytes, offset, count);
        checksum.update(bytes, offset, count);
        length += count;
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  /** The name is new, so there is nothing to overwrite. */
  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public InputFile toInputFile() {
    return file.toInputFile();
  }
}
