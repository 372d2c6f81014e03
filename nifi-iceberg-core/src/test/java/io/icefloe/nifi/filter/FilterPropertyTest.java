package io.icefloe.nifi.filter;

import static io.icefloe.nifi.filter.RandomFilters.SCHEMA;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.icefloe.nifi.filter.RandomFilters.Case;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import io.icefloe.nifi.write.files.Partitioner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Random filters on random rows, in memory and in files, judged by DuckDB. */
class FilterPropertyTest {
  private static final RandomFilters RANDOM = new RandomFilters(1, 150, 1200);

  @TempDir Path folder;

  private final Map<DataFile, Set<Long>> idsByFile = new LinkedHashMap<>();

  @Test
  void bothSyntaxesFindTheRowsThatDuckDbFinds() {
    for (Case expected : RANDOM.cases()) {
      for (String text : List.of(expected.sql(), expected.json())) {
        List<Record> found =
            RANDOM.rows().stream().filter(Scans.filter(text, SCHEMA).over(SCHEMA)).toList();
        assertThat(ids(found)).as(text).isEqualTo(expected.ids());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void statisticsNeverLoseOrClaimARow(FileFormat format) {
    checkPlanning(table(format, PartitionSpec.unpartitioned(), 10), 150);
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({
    "PARQUET, none",
    "ORC, none",
    "AVRO, identity",
    "PARQUET, real",
    "AVRO, truncate",
    "ORC, bucket",
    "AVRO, days",
    "PARQUET, months"
  })
  void partitionsNeverLoseOrClaimARow(FileFormat format, String layout) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(SCHEMA);
    switch (layout) {
      case "identity" -> spec.identity("s").identity("b").identity("dt");
      case "real" -> spec.identity("d").identity("m");
      case "truncate" -> spec.truncate("i", 10).truncate("s", 2).truncate("m", 81);
      case "bucket" -> spec.bucket("m", 4).bucket("s", 3).bucket("l", 2);
      case "days" -> spec.day("ts").hour("tz").year("dt");
      case "months" -> spec.month("dt").month("tz").bucket("n.x", 2);
      default -> {}
    }
    checkPlanning(table(format, spec.build(), layout.equals("none") ? 5 : 150), 600);
  }

  @Test
  void rowGroupsNeverLoseARow() throws IOException {
    checkReading(table(FileFormat.PARQUET, PartitionSpec.unpartitioned(), 150), 60);
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({"PARQUET, 150, 600", "ORC, 25, 300", "AVRO, 150, 50"})
  void noReaderLosesARow(FileFormat format, int rowsPerFile, int cases) throws IOException {
    checkReading(table(format, PartitionSpec.unpartitioned(), rowsPerFile), cases);
  }

  private void checkPlanning(Table table, int cases) {
    int pruned = 0;
    int claimed = 0;
    for (Case expected : RANDOM.cases().subList(0, cases)) {
      RowFilter filter = expected.filter();
      Set<String> planned =
          Scans.parts(table, filter.pruning()).stream().map(DataFileTask::path).collect(toSet());
      for (Map.Entry<DataFile, Set<Long>> file : idsByFile.entrySet()) {
        if (!planned.contains(file.getKey().path().toString())) {
          pruned++;
          assertThat(file.getValue()).as("lost by %s", filter).noneMatch(expected.ids()::contains);
        }
        for (DataFile known : List.of(file.getKey(), file.getKey().copyWithoutStats())) {
          if (filter.matchesEveryRow(known, table.spec())) {
            claimed++;
            assertThat(file.getValue())
                .as("claimed by %s", filter)
                .allMatch(expected.ids()::contains);
          }
        }
      }
    }
    assertThat(pruned).isGreaterThan(cases);
    assertThat(claimed).isGreaterThan(cases);
  }

  private static void checkReading(Table table, int cases) throws IOException {
    List<DataFileTask> parts = Scans.parts(table, Expressions.alwaysTrue());
    for (Case expected : RANDOM.cases().subList(0, cases)) {
      List<Record> found = new ArrayList<>();
      try (RowReader reader = new RowReader(table, SCHEMA.select("id"), expected.filter())) {
        parts.forEach(part -> found.addAll(Scans.list(reader.read(part))));
      }
      assertThat(ids(found)).as(expected.sql()).isEqualTo(expected.ids());
    }
  }

  /** Parquet row groups hold ten rows, and have Bloom filters. */
  private Table table(FileFormat format, PartitionSpec spec, int rowsPerFile) {
    Map<String, String> properties = new HashMap<>();
    properties.put("write.parquet.row-group-size-bytes", "1");
    properties.put("write.parquet.row-group-check-min-record-count", "10");
    properties.put("write.parquet.row-group-check-max-record-count", "10");
    properties.put("write.parquet.bloom-filter-max-bytes", "128");
    for (String column : List.of("i", "m", "big", "s", "dt", "ts")) {
      properties.put("write.parquet.bloom-filter-enabled.column." + column, "true");
    }
    Table table = new Warehouse(folder).create("t", SCHEMA, spec, properties);
    Partitioner partitioner = new Partitioner(table.spec(), table.schema());
    Map<String, List<Record>> partitions = new LinkedHashMap<>();
    for (Record row : RANDOM.rows()) {
      String path = table.spec().partitionToPath(partitioner.partition(row));
      partitions.computeIfAbsent(path, unused -> new ArrayList<>()).add(row);
    }
    AppendFiles append = table.newAppend();
    for (List<Record> partition : partitions.values()) {
      for (List<Record> rows : Lists.partition(partition, rowsPerFile)) {
        DataFile file = new Writers(table, format).data(rows);
        idsByFile.put(file, ids(rows));
        append.appendFile(file);
      }
    }
    append.commit();
    return table;
  }

  private static Set<Long> ids(Collection<Record> rows) {
    Set<Long> ids = new HashSet<>();
    rows.forEach(row -> assertThat(ids.add((Long) row.get(0))).isTrue());
    return ids;
  }
}
