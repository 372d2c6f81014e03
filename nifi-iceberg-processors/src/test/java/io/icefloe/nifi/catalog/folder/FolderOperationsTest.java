package io.icefloe.nifi.catalog.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.LocalFiles;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FolderOperationsTest {
  private static final Map<String, String> FORGETFUL =
      Map.of(
          "write.metadata.delete-after-commit.enabled", "true",
          "write.metadata.previous-versions-max", "1");

  @TempDir java.nio.file.Path folder;
  private final List<DoAsFileIO> opened = new ArrayList<>();

  /** A disk on which a rename is done, and then reported as a timeout. */
  public static final class LosesRenameReplies extends FilterFileSystem {
    public LosesRenameReplies() {
      super(new LocalFiles());
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      super.rename(from, to);
      throw new SocketTimeoutException();
    }
  }

  /** A disk that denies a rename which it has done, as a NameNode may after a failover. */
  public static final class DeniesItsRenames extends FilterFileSystem {
    public DeniesItsRenames() {
      super(new LocalFiles());
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      super.rename(from, to);
      return false;
    }
  }

  /** A disk on which memory runs out just after a rename. */
  public static final class RunsOutOfMemory extends FilterFileSystem {
    public RunsOutOfMemory() {
      super(new LocalFiles());
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      super.rename(from, to);
      throw new OutOfMemoryError();
    }
  }

  /** A disk whose driver lacks a class that renaming needs. */
  public static final class LacksAClass extends FilterFileSystem {
    public LacksAClass() {
      super(new LocalFiles());
    }

    @Override
    public boolean rename(Path from, Path to) {
      throw new NoClassDefFoundError("org/example/Missing");
    }
  }

  private static Configuration disk(Class<?> type) {
    Configuration conf = new Configuration(false);
    LocalFiles.install(conf);
    conf.set("fs.file.impl", type.getName());
    return conf;
  }

  private FolderCatalog catalog(Class<?> disk) {
    DoAsFileIO storage = new DoAsFileIO(disk(disk), HadoopUser.simple("etl"));
    opened.add(storage);
    return new FolderCatalog(storage, storage, folder.toString());
  }

  private Table create(Map<String, String> properties) {
    return catalog(LocalFiles.class).createTable(Orders.NAME, Orders.SCHEMA, null, properties);
  }

  private Table load() {
    return catalog(LocalFiles.class).loadTable(Orders.NAME);
  }

  private List<Long> stored() {
    return Orders.ids(new Warehouse(folder).load("orders"));
  }

  private static void recolour(TableOperations operations, TableMetadata base) {
    operations.commit(base, base.replaceProperties(Map.of("colour", "red")));
  }

  @AfterEach
  void release() throws IOException {
    for (DoAsFileIO storage : opened) {
      storage.release();
    }
  }

  @Test
  void writersThatShareOnlyTheDiskLoseNoCommit() throws Exception {
    create(
        Map.of(
            "commit.retry.num-retries",
            "1000",
            "commit.retry.min-wait-ms",
            "1",
            "commit.retry.max-wait-ms",
            "5"));
    List<Callable<Object>> writers = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      Table table = load();
      LongStream ids = LongStream.range(10L * writer, 10L * writer + 10);
      writers.add(Executors.callable(() -> ids.forEach(id -> Orders.append(table, id))));
    }
    var threads = Executors.newFixedThreadPool(writers.size());
    for (var result : threads.invokeAll(writers)) {
      result.get();
    }
    threads.shutdown();

    assertThat(stored()).isEqualTo(LongStream.range(0, 40).boxed().toList());
  }

  @Test
  void aRenameWhoseReplyIsLostBreaksTheTableOnlyForIcebergsOwnCatalog() {
    create(Map.of("commit.retry.num-retries", "0"));

    Table ours = catalog(LosesRenameReplies.class).loadTable(Orders.NAME);
    assertThatThrownBy(() -> Orders.append(ours, 1))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(stored()).containsExactly(1L);

    Table stock =
        new HadoopCatalog(disk(LosesRenameReplies.class), folder.toString()).loadTable(Orders.NAME);
    assertThatThrownBy(() -> Orders.append(stock, 2)).isInstanceOf(CommitFailedException.class);
    assertThat(Fault.of(catchThrowable(this::stored))).hasMessageContaining("a file is missing");
  }

  @Test
  void anErrorAfterTheSwapIsAnUnknownState() {
    create(Map.of());
    Table table = catalog(RunsOutOfMemory.class).loadTable(Orders.NAME);

    assertThatThrownBy(() -> Orders.append(table, 1))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(stored()).containsExactly(1L);
  }

  @Test
  void aRenameThatIsDoneButDeniedCommitsOnce() {
    create(Map.of());

    Orders.append(catalog(DeniesItsRenames.class).loadTable(Orders.NAME), 1);

    assertThat(stored()).containsExactly(1L);
  }

  @Test
  void aSlowWriterDoesNotReuseAVersionThatWasDeleted() {
    Table quick = create(FORGETFUL);
    TableOperations slow = ((HasTableOperations) load()).operations();
    TableMetadata base = slow.current();
    LongStream.range(0, 4).forEach(id -> Orders.append(quick, id));
    assertThat(folder.resolve("sales/orders/metadata/v2.metadata.json")).doesNotExist();

    assertThatThrownBy(() -> recolour(slow, base)).isInstanceOf(CommitFailedException.class);
    assertThat(slow.refresh().snapshots()).hasSize(4);
  }

  @Test
  void aWriterDoesNotCommitToATableThatReplacedItsOwn() throws IOException {
    create(Map.of());
    Files.setLastModifiedTime(
        folder.resolve("sales/orders/metadata/v1.metadata.json"), FileTime.fromMillis(0));
    TableOperations old = ((HasTableOperations) load()).operations();
    TableMetadata base = old.current();
    catalog(LocalFiles.class).dropTable(Orders.NAME);
    create(Map.of());

    assertThatThrownBy(() -> recolour(old, base)).isInstanceOf(CommitFailedException.class);
    assertThatThrownBy(old::refresh).hasMessageContaining("dropped and created again");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1", "99", "nonsense"})
  void findsTheLatestVersionWhateverTheHintSays(String hint) throws IOException {
    Table table = create(Map.of());
    Orders.append(table, 1);
    table.updateProperties().set("write.metadata.compression-codec", "gzip").commit();
    Orders.append(table, 2);
    Files.writeString(folder.resolve("sales/orders/metadata/version-hint.text"), hint);

    assertThat(Orders.ids(load())).containsExactly(1L, 2L);
  }

  @Test
  void aMissingClassInTheSwapIsPermanentAndLeavesNoMetadataFile() {
    create(Map.of());
    TableOperations broken =
        ((HasTableOperations) catalog(LacksAClass.class).loadTable(Orders.NAME)).operations();

    Throwable thrown = catchThrowable(() -> recolour(broken, broken.current()));

    assertThat(Fault.of(thrown).isTemporary()).isFalse();
    assertThat(folder.resolve("sales/orders/metadata").toFile().list())
        .containsExactlyInAnyOrder("v1.metadata.json", "version-hint.text");
  }
}
