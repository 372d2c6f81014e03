package io.icefloe.nifi.sql.run;

import io.icefloe.nifi.io.InMemoryFile;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * The storage of a dry run. It reads the real one, deletes nothing, and keeps new files in memory.
 * The only such file is the empty manifest list of a branch that starts on an empty table.
 */
final class TrialFileIO implements FileIO, SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  private final FileIO real;
  private final Map<String, ByteArrayOutputStream> written = new ConcurrentHashMap<>();

  TrialFileIO(FileIO real) {
    this.real = real;
  }

  @Override
  public InputFile newInputFile(String location) {
    ByteArrayOutputStream content = written.get(location);
    return content == null
        ? real.newInputFile(location)
        : new InMemoryFile(location, content.toByteArray());
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return ((SupportsPrefixOperations) real).listPrefix(prefix);
  }

  @Override
  public void deleteFile(String location) {}

  @Override
  public void deletePrefix(String prefix) {}

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        written.put(location, content);
        return new PositionOutputStream() {
          @Override
          public long getPos() {
            return content.size();
          }

          @Override
          public void write(int value) {
            content.write(value);
          }
        };
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return create();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }
}
