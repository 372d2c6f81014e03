package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvTitleTest {
  private static final List<String> TITLES =
      List.of(
          "People",
          "Name",
          "People,,",
          "People, March",
          "People, by age, town, and street",
          "People\n\nPrinted today");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "built-in, people",
    "built-in, new",
    "commons-csv, people",
    "commons-csv, new",
    "jackson-csv, people",
    "jackson-csv, new"
  })
  void titleIsNamedWithTheWayToSkipIt(String parser, String table) {
    InputRig rig = new InputRig(folder);
    if (table.equals("new")) {
      rig.set("create-table", "true");
    } else {
      rig.table("id long; name string; town string");
    }
    if (parser.equals("built-in")) {
      rig.builtIn("CSV");
    } else {
      rig.csv("csv-reader-csv-parser", parser);
    }
    String content = "id,name,town\n1,Ann,Ely\n2,Bo,Rye\n";

    for (String title : TITLES) {
      assertThat(rig.put(title + "\n" + content).error())
          .as(title)
          .contains("a title", "CSV Lines to Skip")
          .doesNotContain("Max Invalid");
    }
    assertThat(rig.changes(content)).containsExactly("+[1, Ann, Ely]", "+[2, Bo, Rye]");
  }
}
