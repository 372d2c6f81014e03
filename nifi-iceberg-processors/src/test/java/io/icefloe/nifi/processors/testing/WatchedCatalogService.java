package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.api.IcebergCatalogService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.LockManagers;
import org.apache.nifi.controller.AbstractControllerService;

/** A Hadoop catalog that counts what is read of Parquet files, and lets a test step in. */
public final class WatchedCatalogService extends AbstractControllerService
    implements IcebergCatalogService {
  private static final Configuration HADOOP = new Configuration();

  public final AtomicLong bytesRead = new AtomicLong();
  public final List<String> opened = new CopyOnWriteArrayList<>();
  public volatile Consumer<String> onOpen = path -> {};
  public volatile Consumer<String> onLoad = table -> {};
  public volatile Runnable afterLoad = () -> {};

  private final Catalog catalog;

  WatchedCatalogService(Path folder) {
    catalog =
        new HadoopCatalog(HADOOP, folder.toString()) {
          @Override
          public Table loadTable(TableIdentifier id) {
            Table table = super.loadTable(id);
            afterLoad.run();
            return table;
          }

          @Override
          protected TableOperations newTableOps(TableIdentifier id) {
            onLoad.accept(id.name());
            var location = new org.apache.hadoop.fs.Path(defaultWarehouseLocation(id));
            return new HadoopTableOperations(
                location, new WatchedIo(), HADOOP, LockManagers.defaultLockManager()) {};
          }
        };
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  private final class WatchedIo extends HadoopFileIO {
    WatchedIo() {
      super(HADOOP);
    }

    @Override
    public InputFile newInputFile(String path) {
      InputFile file = super.newInputFile(path);
      return path.endsWith(".parquet") ? new WatchedFile(file) : file;
    }

    @Override
    public InputFile newInputFile(String path, long length) {
      return newInputFile(path);
    }
  }

  private final class WatchedFile implements InputFile {
    private final InputFile file;

    WatchedFile(InputFile file) {
      this.file = file;
    }

    @Override
    public SeekableInputStream newStream() {
      opened.add(location());
      onOpen.accept(location());
      return new CountingStream(file.newStream());
    }

    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private final class CountingStream extends SeekableInputStream {
    private final SeekableInputStream in;

    CountingStream(SeekableInputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      bytesRead.incrementAndGet();
      return in.read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = in.read(bytes, offset, length);
      bytesRead.addAndGet(Math.max(0, count));
      return count;
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
