package io.icefloe.nifi.commit;

import io.icefloe.nifi.io.InMemoryFile;
import io.icefloe.nifi.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Keeps in memory the manifest lists that one try at a commit reads or writes. The old list is read
 * once to check it and again by Iceberg, which also reads the new one back. On an object store each
 * of those would be a round trip.
 */
final class ManifestListCache implements FileIO {
  private static final long serialVersionUID = 1L;

  private final FileIO io;
  private final Map<String, byte[]> lists = new ConcurrentHashMap<>();

  ManifestListCache(FileIO io) {
    this.io = io;
  }

  private static boolean isManifestList(String path) {
    return FilenameUtils.getName(path).startsWith("snap-");
  }

  @Override
  public InputFile newInputFile(String path) {
    return isManifestList(path) ? new ListToRead(path) : io.newInputFile(path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    OutputFile file = io.newOutputFile(path);
    return isManifestList(path) ? new ListToWrite(path, file) : file;
  }

  @Override
  public void deleteFile(String path) {
    lists.remove(path);
    io.deleteFile(path);
  }

  /** It is fetched only when it is used, which is where callers expect the storage to fail. */
  private final class ListToRead implements InputFile {
    private final String path;

    ListToRead(String path) {
      this.path = path;
    }

    private InputFile content() {
      return new InMemoryFile(path, lists.computeIfAbsent(path, absent -> Storage.read(io, path)));
    }

    @Override
    public long getLength() {
      return content().getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return content().newStream();
    }

    @Override
    public String location() {
      return path;
    }

    @Override
    public boolean exists() {
      return io.newInputFile(path).exists();
    }
  }

  private final class ListToWrite implements OutputFile {
    private final String path;
    private final OutputFile file;

    ListToWrite(String path, OutputFile file) {
      this.path = path;
      this.file = file;
    }

    @Override
    public PositionOutputStream create() {
      return copying(file.create());
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return copying(file.createOrOverwrite());
    }

    private PositionOutputStream copying(PositionOutputStream out) {
      ByteArrayOutputStream copy = new ByteArrayOutputStream();
      return new PositionOutputStream() {
        @Override
        public long getPos() {
          return copy.size();
        }

        @Override
        public void write(int value) throws IOException {
          out.write(value);
          copy.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int count) throws IOException {
          out.write(bytes, offset, count);
          copy.write(bytes, offset, count);
        }

        @Override
        public void close() throws IOException {
          out.close();
          lists.put(path, copy.toByteArray());
        }
      };
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return new ListToRead(path);
    }
  }
}
