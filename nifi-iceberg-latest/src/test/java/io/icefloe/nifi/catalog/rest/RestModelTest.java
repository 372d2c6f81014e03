package io.icefloe.nifi.catalog.rest;

import io.icefloe.nifi.processors.TableModel;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@link TableModel} on a REST catalog and S3. */
class RestModelTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  @Test
  void tableFollowsTheModel() {
    new TableModel(lake).play("AUTO", "PARQUET", "2", 10);
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({
    "POSITION_DELETES, PARQUET, 2 then 3",
    "EQUALITY_DELETES, AVRO, 2",
    "REWRITE, ORC, 1 then 3"
  })
  void tableFollowsTheModelInEachWay(String strategy, String format, String versions) {
    new TableModel(lake).play(strategy, format, versions, 50);
  }
}
