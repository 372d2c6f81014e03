package io.icefloe.nifi.sandbox.rest;

import java.io.IOException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Storage that reads and writes whole objects through two functions, behind the back of the store's
 * server.
 */
public final class WholeFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient Function<String, Optional<byte[]>> read;
  private final transient BiConsumer<String, byte[]> write;

  public WholeFileIO(Function<String, Optional<byte[]>> read, BiConsumer<String, byte[]> write) {
    this.read = read;
    this.write = write;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InMemoryInputFile(
        location,
        read.apply(location).orElseThrow(() -> new NotFoundException("%s is missing", location)));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new InMemoryOutputFile(location) {
      @Override
      public PositionOutputStream createOrOverwrite() {
        PositionOutputStream out = super.createOrOverwrite();
        return new PositionOutputStream() {
          @Override
          public long getPos() throws IOException {
            return out.getPos();
          }

          @Override
          public void write(int b) throws IOException {
            out.write(b);
          }

          @Override
          public void close() throws IOException {
            out.close();
            write.accept(location, toByteArray());
          }
        };
      }
    };
  }

  /** Does nothing, so that a file which is missing can only have been deleted by the bundle. */
  @Override
  public void deleteFile(String location) {}
}
