package io.icefloe.nifi.catalog.s3;

import java.io.Closeable;
import java.io.IOException;
import javax.annotation.Nullable;
import org.apache.commons.io.function.IORunnable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * An object to write. Iceberg's stream uploads when it is closed, and if that fails, a second close
 * succeeds. A writer that closes twice would then list a file that is not there. Here a stream that
 * has failed once fails ever after.
 */
final class S3Output implements OutputFile {
  private final OutputFile file;

  S3Output(OutputFile file) {
    this.file = file;
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public InputFile toInputFile() {
    return new S3Input(file.toInputFile());
  }

  /**
   * Does not spend a request on asking whether the object exists, since every new file has a UUID
   * in its name.
   */
  @Override
  public PositionOutputStream create() {
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new Upload(file.createOrOverwrite());
  }

  private final class Upload extends PositionOutputStream {
    private final PositionOutputStream out;
    private @Nullable Exception failure;

    Upload(PositionOutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos();
    }

    @Override
    public void write(int b) throws IOException {
      attempt(() -> out.write(b));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      attempt(() -> out.write(bytes, offset, length));
    }

    @Override
    public void close() throws IOException {
      // After a failure the stream is still closed, which deletes its temporary files.
      try (Closeable anyway = out) {
        attempt(out::close);
      }
    }

    private void attempt(IORunnable step) throws IOException {
      if (failure == null) {
        try {
          step.run();
          return;
        } catch (IOException | RuntimeException e) {
          failure = e;
        }
      }
      throw new IOException("Could not write " + location(), failure);
    }
  }
}
