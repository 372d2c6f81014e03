package io.icefloe.nifi.sandbox.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemoInputTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,Ada\n",
        "id,name,\n1,Ada,\n",
        "\uFEFFid,name\r\n1,Ada",
        "id;name\n1;Ada\n;\n",
        "\n id \tname\n\n1\tAda\n",
        "\"id\",\"name\"\n\"1\",\"Ada\"\n"
      })
  void readsFilesAsSpreadsheetsSaveThem(String text) throws IOException {
    assertThat(CsvFile.read(Files.writeString(folder.resolve("f.csv"), text)))
        .isEqualTo(new CsvFile(List.of("id", "name"), List.of(List.of("1", "Ada"))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a,b/1,2/3 | row 3 has 1 values",
        "a,A/1,2   | two columns are called",
        "a,/1,2    | column 2 has no name",
        "a,b/1,\"2 | quotes do not pair up",
        "a,b       | at least one row"
      })
  void saysWhatIsWrongWithAFile(String text, String reason) {
    assertThatThrownBy(() -> CsvFile.parse(text.replace('/', '\n'))).hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1/-20                 | long",
        "1/2.50                | decimal(38, 2)",
        "1/007                 | string",
        "2024-02-29            | date",
        "2023-02-29            | string",
        "01.02.2024            | string",
        "2024-02-29 10:00:00.5 | timestamp",
        "true/FALSE            | boolean"
      })
  void typesAColumnOnlyWhereNoValueChanges(String values, String type) throws IOException {
    CsvFile file = CsvFile.parse("c\n" + values.replace('/', '\n'));

    assertThat(Columns.of(file).schema().findType("c")).hasToString(type);
  }

  @Test
  void refusesAFileBeforeStartingServers() throws IOException {
    Path file = Files.writeString(folder.resolve("f.csv"), "name\nRené\n", ISO_8859_1);
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    assertThat(Demo.run(List.of(file.toString()), new PrintStream(out, true, UTF_8))).isEqualTo(2);
    assertThat(out.toString(UTF_8)).contains("not UTF-8").doesNotContain("Starting");
  }
}
