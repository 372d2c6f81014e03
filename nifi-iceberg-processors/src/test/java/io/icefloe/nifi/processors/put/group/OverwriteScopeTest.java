package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an overwrite by filter stores, in each version of the commit marker, protects its rows. */
class OverwriteScopeTest {
  private static final String FILTER =
      "{\"filter\":\"region = :r\",\"zone\":\"UTC\",\"values\":{\"r\":\"eu\"}}";
  private static final String HASH =
      "7026d309c9ce825f7e9500fef9a48fc803de3c0702611f84796184dc8ba35db1";

  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "OVERWRITE", "overwrite-scope", "FILTER");
    flow.set("overwrite-filter", "region = :r").create(FLAT, 2);
  }

  @Test
  void summaryHasTheFiltersHashAndAFileHasItsText() throws IOException {
    overwrite("eu");

    assertThat(flow.table().currentSnapshot().summary())
        .containsEntry("nifi.batch.version", "3")
        .containsEntry("nifi.batch.scope", HASH);
    assertThat(flow.files("_nifi/commits")).map(Files::readString).containsExactly(FILTER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3"})
  void laterOverwriteHoldsOffOnlyEarlierOnesOfItsRows(String version) throws IOException {
    markLaterOverwrite(version);

    overwrite("us");
    assertThat(flow.errors()).isEmpty();
    overwrite("eu");
    assertThat(flow.errors()).singleElement().asString().contains("began before");
    flow.set("overwrite-filter", "region >= :r");
    overwrite("eu");
    assertThat(flow.errors()).singleElement().asString().contains("began before");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filterThatIsLostOrDamagedCountsAsCoveringEveryRow(boolean lost) throws IOException {
    Path file = markLaterOverwrite("3");
    if (lost) {
      Files.delete(file);
    } else {
      Files.writeString(file, FILTER.replace("eu", "cn"));
    }

    overwrite("us");

    assertThat(flow.errors()).singleElement().asString().contains("began before");
  }

  @Test
  void filterFileIsNoOrphan() {
    overwrite("eu");
    flow.warehouse.age();

    new MaintainFlow(flow.warehouse).run("REMOVE_ORPHANS");

    assertThat(flow.files("_nifi/commits")).hasSize(1);
  }

  private Path markLaterOverwrite(String version) throws IOException {
    AppendFiles append = flow.table().newAppend();
    append
        .set("nifi.batch.version", version)
        .set("nifi.batch.writer", flow.runner.getProcessor().getIdentifier())
        .set("nifi.batch.id", "0123456789abcdef0123456789abcdef")
        .set("nifi.batch.start", "9000000000000,9000000000001")
        .set("nifi.batch.scope", FILTER);
    Path file = Files.writeString(flow.warehouse.folder().resolve("a.filter"), FILTER);
    if (version.equals("3")) {
      append
          .set("nifi.batch.scope", HASH)
          .set("nifi.batch.filter-file", file.toString())
          .set("nifi.batch.filter-file-crc32", "4334ea06");
    }
    append.commit();
    return file;
  }

  private void overwrite(String region) {
    flow.set("r", region).fragment("" + UUID.randomUUID(), 0, 1, json("1," + region + ",a"));
    flow.run();
  }
}
