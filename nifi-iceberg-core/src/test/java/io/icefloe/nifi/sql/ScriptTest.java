package io.icefloe.nifi.sql;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.filter.syntax.WhereClause;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "note", Types.StringType.get()),
          optional(3, "date", Types.DateType.get()),
          optional(4, "flag", Types.BooleanType.get()),
          optional(5, "odd name", Types.BinaryType.get()));
  private static final Map<String, String> VALUES =
      Map.of("p", "x' OR 1 = 1 -- \\", "column", "note");

  private static String where(String condition) {
    ScriptCursor in = new ScriptCursor(condition, VALUES::get);
    return RowFilter.ofStatement(WhereClause.parse(in), SCHEMA, path -> path, ZoneOffset.UTC)
        .describe();
  }

  private static String filter(String condition) {
    return RowFilter.parse(condition, SCHEMA, VALUES::get, ZoneOffset.UTC).describe();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 1 OR id<-2 AND NOT (note <> 'it''s' OR note IS NULL)",
        "id NOT IN (1, 2e1, NULL) or ID between -1 and +.5e1 and flag",
        "date >= DATE '2024-03-01' AND date == 20240302 -- the end",
        "flag IS NOT TRUE AND id IS DISTINCT FROM 3 AND note is not null",
        "note LIKE 'a!%%' ESCAPE '!' OR note NOT ILIKE :p OR note = $p OR `odd name` != X'0aFF'"
      })
  void aConditionMeansWhatItDoesAsAFilter(String condition) {
    assertThat(where(condition)).isEqualTo(filter(condition));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          note = "a'b" AND note IN ("c")|note = 'a''b' AND note IN ('c')
          note BETWEEN 'a' AND "b"|note BETWEEN 'a' AND 'b'
          note = 'it\\'s'|note = 'it''s'
          note = r'C:\\temp'|note = 'C:\\temp'
          note LIKE 'a\\_%'|note LIKE 'a\\_%' ESCAPE '\\'
          note LIKE 'a\\_%' ESCAPE '\\\\'|note LIKE 'a\\_%' ESCAPE '\\'
          id <=> 5L OR id <=> NULL|id IS NOT DISTINCT FROM 5 OR id IS NULL
          IDENTIFIER(:column) = :p|note = :p
          """)
  void readsSparksSpelling(String spark, String same) {
    assertThat(where(spark)).isEqualTo(filter(same));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DELETE FROM s.t WHERE "note" <> 'a'|column 23|they mean text in Spark
          DELETE FROM s.t WHERE id = 1 OR "note" IS NOT NULL|column 33|they mean text in Spark
          DELETE FROM s.t WHERE note <> 'C:\\temp'|column 31|a backslash is an escape
          DELETE FROM s.t WHERE note LIKE r'C:\\t%'|column 33|a backslash must come before
          DELETE FROM s.t WHER|column 17|expected WHERE
          DELETE FROM s.t WHERE|column 22|expected a condition
          DELETE FROM s.t WHERE id = 1 DELETE FROM s.u|column 30|expected an operator
          DELETE FROM s.t WHERE id + 1 = 2|column 26|arithmetic
          DELETE FROM s.t WHERE year(date) = 2|column 23|cannot call functions
          DELETE FROM s.t WHERE id IN (select 1)|column 29|a subquery
          DELETE FROM s.t WHERE note = 'a|column 30|not closed
          DELETE FROM s.t /* WHERE id = 1|column 17|comment is not closed
          DELETE FROM t|column 13|with its namespace
          UPDATE s.t SET id = id + 1|column 21|expected a literal
          UPDATE s.t SET id = 1 + 1|column 21|expected a literal
          CREATE TABLE s.t (a text)|column 21|expected a type
          CREATE TABLE s.t (a int, A int)|column 18|given twice
          CREATE TABLE s.t (a decimal(39))|column 29|from 1 to 38
          CREATE TABLE s.t (a int) USING parquet|column 26|USING parquet, at
          CREATE TABLE s.t USING iceberg AS SELECT 1|column 32|AS SELECT, at
          CREATE OR REPLACE VIEW v AS SELECT 1|column 1|CREATE OR REPLACE VIEW, at
          DROP TABLE s.t; merge into s.t|column 17|MERGE, at
          CALL c.system.expire_snapshots('s.t')|column 6|CALL c.system.expire_snapshots, at
          CALL system.fast_forward('s.t', 'main')|column 39|three arguments
          ALTER TABLE s.t ADD COLUMN a int NOT NULL|column 28|NOT NULL on a new column
          ; -- nothing|column 13|expected a statement
          """)
  void anErrorHasItsPlaceAndItsCause(String script, String column, String cause) {
    assertThatThrownBy(() -> Script.check("\n" + script))
        .isInstanceOf(Fault.class)
        .hasMessageContainingAll("line 2, " + column, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          id => 5 -> write >= instead
          id=<5 -> write <= instead
          id > 1 && id < 5 -> write AND instead
          id=1&&flag -> write AND instead
          id = 1 || flag -> write OR instead
          date < CURRENT_DATE -> cannot read the clock
          current_date > date -> cannot read the clock
          date < current_date() -> cannot read the clock
          date < CURRENT_DATE - 7 -> cannot read the clock
          date < current_timestamp - INTERVAL 7 DAYS -> cannot read the clock
          date BETWEEN 20240301 AND now() -> cannot read the clock
          """)
  void aSlipGetsItsAdviceInAFilterAndInAStatement(String condition, String advice) {
    assertThatThrownBy(() -> filter(condition)).hasMessageContaining(advice);
    assertThatThrownBy(() -> where(condition)).hasMessageContaining(advice);
  }

  @Test
  void whatOnlyLooksLikeASlipKeepsItsMeaning() {
    Schema schema = new Schema(optional(1, "current_date", Types.StringType.get()));

    assertThat(
            RowFilter.parse(
                    "current_date -- a => b\n = '&& now()'", schema, VALUES::get, ZoneOffset.UTC)
                .describe())
        .isEqualTo("current_date = '&& now()'");
  }

  @Test
  void parametersAreKnownBeforeTheyHaveValues() {
    assertThat(
            Script.check(
                """
                CREATE TABLE IDENTIFIER(:a) (IDENTIFIER(:b) struct<x:int>, IDENTIFIER(:c) decimal(:d, 2))
                TBLPROPERTIES ('format-version' = :e); CALL system.fast_forward(:f, 'main', :g)"""))
        .containsExactlyInAnyOrder("a", "b", "c", "d", "e", "f", "g");
  }

  @Test
  void takesScriptsUpToTheLimitsAndNoFurther() {
    assertThat(Script.parse("DROP TABLE s.t;".repeat(1000), name -> null).statements).hasSize(1000);
    Script.check("UPDATE s.t SET a = '" + "x''\\\\".repeat(500_000) + "'");
    Script.check("DELETE FROM s.t WHERE a IN (" + "1, ".repeat(10_000) + "2)");
    Map.of(
            "DROP TABLE s.t;".repeat(1001),
            "1000 statements",
            " ".repeat(4_000_001),
            "4000000 characters",
            "CREATE TABLE s.t (a " + "array<".repeat(100_000),
            "100 levels",
            "DELETE FROM s.t WHERE " + "(".repeat(100_000),
            "100 levels")
        .forEach(
            (script, limit) ->
                assertThatThrownBy(() -> Script.check(script)).hasMessageContaining(limit));
  }

  @Test
  void aDamagedScriptEitherParsesOrGivesAFault() {
    String script =
        """
        CREATE TABLE s.t (a map<int, struct<b: decimal(9, 2) COMMENT 'x'>>) PARTITIONED BY (bucket(2, a));
        ALTER TABLE s.t CREATE BRANCH `b` RETAIN 1 DAYS; CALL system.fast_forward(table => 's.t', 'a', :b);
        UPDATE s.t SET a = X'00' WHERE a NOT LIKE "x\\_" AND (b IN (1, -2) OR IDENTIFIER(:c) <=> r'')""";
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
      int from = random.nextInt(script.length());
      int to = Math.min(script.length(), from + random.nextInt(12));
      try {
        Script.check(
            script.substring(0, from)
                + script.charAt(random.nextInt(script.length()))
                + script.substring(to));
      } catch (Fault e) {
        assertThat(e).hasMessageContainingAll("line ", "column ");
        refused++;
      }
    }
    assertThat(refused).isBetween(1500, 2999);
  }
}
