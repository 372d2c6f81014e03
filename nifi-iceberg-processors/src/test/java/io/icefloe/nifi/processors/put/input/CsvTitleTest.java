package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTitleTest {
  private static final List<String> TITLES =
      List.of(
          "People",
          "Name",
          "People,,",
          "People, March",
          "People, by age, town, and street",
          "People\n\nPrinted today",
          "People,,2024-03-01",
          "Town,Ely,",
          "\"People, March\",,,,",
          "Report:,People,\nDate:,2024-03-01,\n,,",
          "People,,\n,,\nPrinted,today,");
  private static final String CONTENT = "id,name,town\n1,Ann,Ely\n2,Bo,Rye\n";
  private static final String PADDED_BY_EXCEL = CONTENT.replace("\n", ",,\n");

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
    InputRig rig = rig(parser, table);

    for (String title : TITLES) {
      expectTitle(rig, title + "\n" + CONTENT);
      expectTitle(rig, title + "\n" + PADDED_BY_EXCEL);
    }
    expectTitle(rig, "People,March,2024\n" + PADDED_BY_EXCEL);
    assertThat(rig.changes(CONTENT)).containsExactly("+[1, Ann, Ely]", "+[2, Bo, Rye]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"built-in", "commons-csv", "jackson-csv"})
  void titleWithTheShapeOfAHeaderIsToldByTheTablesColumns(String parser) {
    InputRig rig = rig(parser, "people");

    expectTitle(rig, "People, by age, and town\n" + CONTENT);
    expectTitle(rig, "Name, by age, and by town\n" + CONTENT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"built-in", "commons-csv", "jackson-csv"})
  void firstRowOfWordsIsNotTakenForTheHeader(String parser) {
    assertThat(rig(parser, "new").changes("code,name\nnone,name\n7,Bo\n8,Cy\n"))
        .containsExactly("+[none, name]", "+[7, Bo]", "+[8, Cy]");
  }

  @Test
  void cellThatNamesAColumnIsDataUnderAHeaderOfAliases() {
    InputRig rig =
        new InputRig(folder)
            .table("id long; name string")
            .csv(
                ArrayUtils.addAll(
                    InputRig.explicit(
                        "{'name':'id','type':'long','aliases':['no']},{'name':'name','type':'string','aliases':['who']}"),
                    "Skip Header Line",
                    "true"));

    assertThat(rig.changes("no,who\n1,Ann\n2,name\n")).containsExactly("+[1, Ann]", "+[2, name]");
  }

  @Test
  void rowWithOtherCellsBesideColumnNamesIsDataUnderAHeaderOfAliases() {
    InputRig rig =
        new InputRig(folder)
            .table("id long; name string; town string")
            .csv(
                ArrayUtils.addAll(
                    InputRig.explicit(
                        "{'name':'id','type':'long','aliases':['no']},{'name':'name','type':'string','aliases':['who']},{'name':'town','type':'string','aliases':['at']}"),
                    "Skip Header Line",
                    "true"));

    assertThat(rig.changes("no,who,at\n1,Ann,Ely\n2,name,town\n"))
        .containsExactly("+[1, Ann, Ely]", "+[2, name, town]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"commons-csv", "jackson-csv"})
  void headerOfMonthsIsNoTitle(String parser) {
    assertThat(rig(parser, "new").changes("town,2024-01,2024-02\nEly,shut,shut\nRye,5,open\n"))
        .containsExactly("+[Ely, shut, shut]", "+[Rye, 5, open]");
  }

  private static void expectTitle(InputRig rig, String content) {
    assertThat(rig.put(content).error())
        .as(content)
        .contains("a title", "CSV Lines to Skip")
        .doesNotContain("Max Invalid");
  }

  private InputRig rig(String parser, String table) {
    InputRig rig = new InputRig(folder);
    if (table.equals("new")) {
      rig.set("create-table", "true");
    } else {
      rig.table("id long; name string; town string");
    }
    return parser.equals("built-in")
        ? rig.builtIn("CSV")
        : rig.csv("csv-reader-csv-parser", parser);
  }
}
