package io.icefloe.nifi.processors;

import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The {@link TableModel} on tables in a folder. */
class ModelTest {
  @TempDir Path folder;

  static Stream<Arguments> someWays() {
    return ways(
        Stream.of(
            Arguments.of("AUTO", "PARQUET", "1"),
            Arguments.of("EQUALITY_DELETES", "AVRO", "2"),
            Arguments.of("POSITION_DELETES", "ORC", "2"),
            Arguments.of("AUTO", "PARQUET", "3"),
            Arguments.of("POSITION_DELETES", "AVRO", "2 then 3"),
            Arguments.of("REWRITE", "ORC", "2 then 3")));
  }

  /** Format 3 takes the place of some older ways, which the default NAR's run covers. */
  static Stream<Arguments> everyWay() {
    List<String> ways =
        IcebergLibrary.INSTANCE.hasFormat3()
            ? List.of(
                "AUTO 1 then 3",
                "EQUALITY_DELETES 2 then 3",
                "POSITION_DELETES 2 then 3",
                "AUTO 3",
                "REWRITE 3")
            : List.of("AUTO 1", "AUTO 2", "EQUALITY_DELETES 2", "POSITION_DELETES 2", "REWRITE 2");
    return Stream.of("PARQUET", "ORC", "AVRO")
        .flatMap(
            format ->
                ways.stream()
                    .map(way -> way.split(" ", 2))
                    .map(way -> Arguments.of(way[0], format, way[1])));
  }

  private static Stream<Arguments> ways(Stream<Arguments> all) {
    return all.filter(
        way -> IcebergLibrary.INSTANCE.hasFormat3() || !way.get()[2].toString().endsWith("3"));
  }

  @ParameterizedTest
  @MethodSource("someWays")
  void tableFollowsTheModel(String strategy, String format, String versions) {
    new TableModel(new Warehouse(folder)).play(strategy, format, versions, 20);
  }

  @Tag("full")
  @ParameterizedTest
  @MethodSource("everyWay")
  void tableFollowsTheModelInEveryWay(String strategy, String format, String versions) {
    new TableModel(new Warehouse(folder)).play(strategy, format, versions, 50);
  }
}
