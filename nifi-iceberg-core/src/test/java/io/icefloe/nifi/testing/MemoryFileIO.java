package io.icefloe.nifi.testing;

import io.icefloe.nifi.io.InMemoryFile;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Storage that has nothing to do with Hadoop: a flat map of objects, with bulk deletes, as S3 has.
 */
public final class MemoryFileIO
    implements FileIO, SupportsPrefixOperations, SupportsBulkOperations {
  private static final long serialVersionUID = 1L;

  /** Each request, as its kind and its location. */
  public final transient List<String> requests = new CopyOnWriteArrayList<>();

  private final transient Map<String, byte[]> objects = new ConcurrentSkipListMap<>();

  public Set<String> locations() {
    return new TreeSet<>(objects.keySet());
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InputFile() {
      @Override
      public long getLength() {
        return get("HEAD", location).length;
      }

      @Override
      public SeekableInputStream newStream() {
        return new InMemoryFile(location, get("GET", location)).newStream();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public boolean exists() {
        return objects.containsKey(location);
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        if (objects.containsKey(location)) {
          throw new AlreadyExistsException("%s exists", location);
        }
        return createOrOverwrite();
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return new Upload(location);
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

  @Override
  public void deleteFile(String location) {
    requests.add("DELETE " + location);
    objects.remove(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    requests.add("BULK_DELETE");
    locations.forEach(objects::remove);
  }

  /** Every object but the staged ones is reported as old enough to be an orphan. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    requests.add("LIST " + prefix);
    return objects.entrySet().stream()
        .filter(object -> object.getKey().startsWith(prefix))
        .map(
            object ->
                new FileInfo(
                    object.getKey(),
                    object.getValue().length,
                    System.currentTimeMillis()
                        - (object.getKey().contains("/_nifi/")
                            ? 0
                            : Duration.ofDays(7).toMillis())))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    objects.keySet().removeIf(location -> location.startsWith(prefix));
  }

  private byte[] get(String request, String location) {
    requests.add(request + " " + location);
    byte[] content = objects.get(location);
    if (content == null) {
      throw new NotFoundException("No such object: %s", location);
    }
    return content;
  }

  /** An object appears only when its upload is closed. */
  private final class Upload extends PositionOutputStream {
    private final String location;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    Upload(String location) {
      this.location = location;
    }

    @Override
    public long getPos() {
      return content.size();
    }

    @Override
    public void write(int value) {
      content.write(value);
    }

    @Override
    public void close() {
      objects.put(location, content.toByteArray());
    }
  }
}
