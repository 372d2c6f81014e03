package io.icefloe.nifi.catalog.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoAsFileIOTest {
  @TempDir java.nio.file.Path folder;
  private final Configuration conf = new Configuration(false);
  private final DoAsFileIO storage = new DoAsFileIO(conf, HadoopUser.simple("etl"));

  /** A disk that keeps its files and says so only by its result. */
  public static final class KeepsFiles extends FilterFileSystem {
    public KeepsFiles() {
      super(new LocalFiles());
    }

    @Override
    public boolean delete(Path path, boolean recursive) {
      return false;
    }
  }

  /** Fails as the HDFS client does for a name that does not resolve, without asking DNS. */
  public static final class Unresolved extends FilterFileSystem {
    @Override
    public void initialize(URI name, Configuration conf) {
      throw new IllegalArgumentException(new UnknownHostException(name.getHost()));
    }
  }

  DoAsFileIOTest() {
    LocalFiles.install(conf);
  }

  @AfterEach
  void release() throws IOException {
    storage.release();
  }

  @ParameterizedTest
  @CsvSource({"webhdfs", "swebhdfs", "sftp"})
  void driverWithoutItsLibraryIsRefused(String scheme) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
      Path path = new Path(scheme + "://127.0.0.1:" + server.getLocalPort() + "/file");

      assertThatThrownBy(() -> storage.fileSystem(path).getFileStatus(path))
          .isInstanceOfSatisfying(Fault.class, fault -> assertThat(fault.isTemporary()).isFalse())
          .hasMessageStartingWith("there is no driver for " + scheme + "://");
    }
  }

  private String create(String name) throws IOException {
    String location = folder + "/" + name;
    try (var out = storage.newOutputFile(location).create()) {
      out.write(name.charAt(0));
    }
    return location;
  }

  @Test
  void neitherCreatingNorRenamingReplacesAFile() throws IOException {
    Path a = new Path(create("a"));
    Path b = new Path(create("b"));

    assertThatThrownBy(() -> create("a")).isInstanceOf(AlreadyExistsException.class);
    assertThat(storage.fileSystem(a).rename(a, b)).isFalse();
    assertThat(folder.resolve("a")).hasContent("a");
    assertThat(folder.resolve("b")).hasContent("b");
  }

  @Test
  void exactlyOneOfTwoRacingRenamesWins() throws IOException {
    for (int round = 0; round < 200; round++) {
      Path a = new Path(create("a" + round));
      Path b = new Path(create("b" + round));
      Path target = new Path(folder + "/v" + round);
      var first = CompletableFuture.supplyAsync(() -> rename(a, target));
      var second = CompletableFuture.supplyAsync(() -> rename(b, target));

      assertThat(first.join()).isNotEqualTo(second.join());
      assertThat(new File(target.toString())).hasContent(first.join() ? "a" : "b");
    }
  }

  private boolean rename(Path from, Path to) {
    try {
      return storage.fileSystem(from).rename(from, to);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void listsFilesAtAnyDepthButNotOtherWritersChecksums() throws IOException {
    create("data/day=1 a%3A/x");
    create("y");
    Files.createFile(folder.resolve(".y.crc"));

    assertThat(storage.listPrefix(folder.toString()))
        .extracting(FileInfo::location)
        .containsExactlyInAnyOrder(
            "file:" + folder + "/data/day=1 a%3A/x", "file:" + folder + "/y");
    assertThat(storage.listPrefix(folder + "/missing")).isEmpty();
  }

  @Test
  void hadoopCanReadAFileOfItsOwnAfterItIsOverwritten() throws IOException {
    Path path = new Path(folder + "/hint");
    FileSystem checksummed = FileSystem.getLocal(new Configuration());
    try (var out = checksummed.create(path)) {
      out.write(1);
    }
    try (var out = storage.newOutputFile(path.toString()).createOrOverwrite()) {
      out.write(2);
    }

    try (var in = checksummed.open(path)) {
      assertThat(in.read()).isEqualTo(2);
    }
  }

  @Test
  void reportsADeletionThatIcebergsOwnFileIoTakesForDone() throws IOException {
    conf.set("fs.file.impl", KeepsFiles.class.getName());
    String kept = Files.createFile(folder.resolve("kept")).toString();

    new HadoopFileIO(conf).deleteFile(kept);
    storage.deleteFile(folder + "/never-there");
    assertThatThrownBy(() -> storage.deleteFile(kept)).hasMessageContaining("delete " + kept);
  }

  @ParameterizedTest
  @CsvSource({
    "mycluster, false, Set HDFS Nameservice to mycluster",
    "namenode:8020, true, a host name does not resolve",
    "namenode.example, true, a host name does not resolve"
  })
  void tellsAnUnknownNameserviceFromAHostThatDnsMayFindLater(
      String authority, boolean temporary, String words) {
    conf.set("fs.hdfs.impl", Unresolved.class.getName());

    assertThatThrownBy(() -> storage.newInputFile("hdfs://" + authority + "/t").exists())
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            Fault.class, fault -> assertThat(fault.isTemporary()).isEqualTo(temporary));
  }
}
