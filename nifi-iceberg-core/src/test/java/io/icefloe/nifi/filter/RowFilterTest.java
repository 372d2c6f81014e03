package io.icefloe.nifi.filter;

import static io.icefloe.nifi.testing.Warehouse.row;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFilterTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.IntegerType.get()),
          optional(2, "name", Types.StringType.get()),
          optional(3, "total", Types.DecimalType.of(9, 2)),
          optional(4, "date", Types.DateType.get()),
          optional(5, "at", Types.TimestampType.withZone()),
          optional(6, "local", Types.TimestampType.withoutZone()),
          optional(7, "paid", Types.BooleanType.get()),
          optional(8, "ship", Types.StructType.of(required(20, "City", Types.StringType.get()))),
          optional(9, "unit \"price\"", Types.FloatType.get()),
          optional(10, "总额", Types.LongType.get()),
          optional(11, "order", Types.UUIDType.get()),
          optional(12, "raw", Types.BinaryType.get()),
          optional(13, "time", Types.TimeType.get()),
          optional(14, "a.b", Types.IntegerType.get()),
          optional(15, "dup", Types.IntegerType.get()),
          optional(16, "DUP", Types.IntegerType.get()),
          optional(17, "tags", Types.ListType.ofOptional(21, Types.StringType.get())));

  private static final Map<String, String> BINDINGS =
      Map.of("n", " 7 ", "day", "20240301", "my.attr-1", "x' OR '1'='1", "blank", " ");

  private static RowFilter parse(String text) {
    return RowFilter.parse(text, SCHEMA, BINDINGS::get, ZoneId.of("America/New_York"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '~',
      textBlock =
          """
          ID==1 and not (Name != 'it''s') -> id = 1 AND name = 'it''s'
          WHERE 5 > id; -> id < 5
          id=-1 OR id>+2 AND paid -> id = -1 OR (id > 2 AND paid = true)
          id IN (2, 1) AND paid OR id IN (3) -> (id IN (1, 2) AND paid = true) OR id = 3
          id NOT BETWEEN 1 AND 5 AND NOT paid -> (id < 1 OR id > 5) AND paid = false
          id NOT IN (1, NULL) -> FALSE
          paid IS NOT TRUE -> paid IS NULL OR paid <> true
          id IS DISTINCT FROM 1 -> id IS NULL OR id <> 1
          id IS NOT DISTINCT FROM NULL -> id IS NULL
          1=1 AND /* why */ id = (1) -- more -> id = 1
          :n = 7 OR id = 1 -> TRUE
          ship.city = 'Oslo' AND `ship`."City" IS NOT NULL -> ship.City = 'Oslo' AND ship.City IS NOT NULL
          "unit ""price""\" = 0.1 -> unit "price" = 0.1
          总额 > 1e3 AND "a.b" = 1 AND DUP = 2 -> 总额 > 1000 AND a.b = 1 AND DUP = 2
          tags IS NULL -> tags IS NULL
          name = 'C:\\' OR name = 'a\\''b' OR name = '' -> name = 'C:\\' OR name = 'a\\''b' OR name = ''
          name = 007 -> name = '007'
          name NOT LIKE 'a!%%' ESCAPE '!' AND name ILIKE 'b_' -> name NOT LIKE 'a!%%' ESCAPE '!' AND name ILIKE 'b_'
          id = :n AND date=$day -> id = 7 AND date = DATE '2024-03-01'
          name = :my.attr-1 -> name = 'x'' OR ''1''=''1'
          name = ':n' -> name = ':n'
          total = 1.5 -> total = 1.50
          total = 1.555 -> FALSE
          total <> 1.555 -> total IS NOT NULL
          total > 1.555 AND total < '2.001' -> total >= 1.56 AND total <= 2.00
          id < 3000000000 -> id IS NOT NULL
          id > 3000000000 OR total < -1e30 -> FALSE
          date IN (DATE '2024-3-1', '2024/03/02', 20240303) -> date IN (DATE '2024-03-01', DATE '2024-03-02', DATE '2024-03-03')
          date >= '2024-03-01 00:00:01' -> date >= DATE '2024-03-02'
          at >= '2024-03-01' -> at >= TIMESTAMP '2024-03-01T05:00Z'
          at = TIMESTAMP '2024-03-01t10:00:00.123456 +0800' -> at = TIMESTAMP '2024-03-01T02:00:00.123456Z'
          at = '2024-03-01 10:00 Asia/Shanghai' -> at = TIMESTAMP '2024-03-01T02:00Z'
          at > '2024-03-01T10:00:00.0000001Z' -> at >= TIMESTAMP '2024-03-01T10:00:00.000001Z'
          at >= '2024-03-10 02:30' -> at >= TIMESTAMP '2024-03-10T07:00Z'
          at < '2024-03-10 02:30' -> at <= TIMESTAMP '2024-03-10T06:59:59.999999Z'
          at >= '2024-11-03 01:30' -> at >= TIMESTAMP '2024-11-03T05:30Z'
          local = '2024-03-10 02:30:00' -> local = TIMESTAMP '2024-03-10T02:30'
          local = '2024-03-01T10:00Z' -> local = TIMESTAMP '2024-03-01T05:00'
          local = 20240301103000 -> local = TIMESTAMP '2024-03-01T10:30'
          time < TIME '9:05' -> time < TIME '09:05'
          order = '123E4567E89B12D3A456426614174000' -> order = '123e4567-e89b-12d3-a456-426614174000'
          raw IN (X'0aff', 0x01, 'A') -> raw IN (X'01', X'0AFF', X'41')
          {"field": "ship.city", "operator": "NOT IN", "threshold": ["a", ":n", "$$n"]} -> ship.City NOT IN (' 7 ', '$n', 'a')
          {"field": "a.b", "operator": "isNotNull"} -> a.b IS NOT NULL
          {"field": "total", "operator": "between", "threshold": [0.1, "2"]} -> total >= 0.10 AND total <= 2.00
          {"logicalType": "NOT", "sub": [{"field": "name", "operator": "like", "threshold": "a%"}]} -> name NOT LIKE 'a%'
          """)
  void understands(String filter, String meaning) {
    assertThat(parse(filter).describe()).isEqualTo(meaning);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '~',
      textBlock =
          """
          id = -> column 5 (its end): the condition is incomplete
          id = 1 AND -> column 11 (its end): expected a condition
          id = 1 name = 'a' -> column 8 (name = 'a')
          (id = 1 -> column 8 (its end): expected a closing bracket
          id = 1) -> column 7 ())
          name = 'abc -> column 8 ('abc): a quote is not closed
          name = ‘abc’ -> straight quotes
          id = 1; DROP TABLE t -> column 9
          id = 1 /* why -> this comment is not closed
          tags[0] = 1 -> column 5
          name = $$a$$ -> syntax error
          id IN () -> syntax error
          id IN (1,) -> syntax error
          id IN 1 -> syntax error
          id IN (SELECT 1) -> syntax error
          id BETWEEN 1 -> syntax error
          id = 1 = 2 -> syntax error
          id = NOT 1 -> syntax error
          id = NULL -> Use IS NULL
          id + 1 = 2 -> syntax error
          date = 2024-03-01 -> Put a date in single quotes
          upper(name) = 'A' -> cannot call functions
          name = "bob" -> Put text in single quotes
          nmae = 'a' -> there is no column "nmae"
          Dup = 1 -> matches the columns dup, DUP
          tags.element = 'a' -> Only the fields of a struct
          ship = 1 -> Use IS NULL
          id -> not a boolean
          id = 'abc' -> the int column id with 'abc'. Write a number
          id = 1e999999999 -> Write a number
          name > 9 -> as text '10' is below '9'
          id LIKE '1%' -> not a string
          name LIKE 'a\\_b' -> Add ESCAPE
          date = '2023-02-30' -> a real date
          date = '03/01/2024' -> year first
          at > 1709287200000 -> a real date and time
          id = :missing -> :missing is not set
          id = :blank -> :blank is blank
          {"field": "id", "operator": "=" "threshold": 1} -> line 1, column 33
          {"field": "id", "operator": "=", "treshold": 1} -> the key "treshold"
          {"field": "id", "field": "total"} -> Duplicate field
          {"logicalType": "and", "sub": []} -> one or more conditions
          {"logicalType": "or", "sub": [{"field": "id", "operator": "=>", "threshold": 1}]} -> at /sub/0: "=>" is no operator
          {"field": "name", "operator": "in", "threshold": "a,b"} -> must be an array
          {} -> "field" is missing
          """)
  void refuses(String filter, String message) {
    assertThatThrownBy(() -> parse(filter)).isInstanceOf(Fault.class).hasMessageContaining(message);
  }

  @Test
  void blankIsNeverNoFilter() {
    assertThatThrownBy(() -> RowFilter.checkSyntax(" \n")).hasMessageContaining("blank");
  }

  @Test
  void positionsCountLinesAndBlankLinesEndNothing() {
    assertThat(parse("id = 1 -- one\n\n\n\nOR\u00a0id = 2").describe())
        .isEqualTo("id = 1 OR id = 2");
    assertThatThrownBy(() -> RowFilter.checkSyntax("id = 1\r\n  AND name 'a'"))
        .hasMessageContaining("line 2, column 12");
  }

  @Test
  void readsTheTreeOfAJobScriptWithCommentsAndTrailingCommas() {
    String tree =
        """
        // notable orders
        { // 总额大于 500
          "logicalType": "or",
          "sub": [
            {"field": "total", "operator": ">", "threshold": 500},
            {"logicalType": "and", "sub": [
              {"field": "id", "operator": "<=", "threshold": 20,}, /* and */
              {"field": "date", "operator": "=", "threshold": "$day"},
            ]},
          ],
        }
        """;
    assertThat(parse(tree).describe())
        .isEqualTo("total > 500.00 OR (id <= 20 AND date = DATE '2024-03-01')");
  }

  @Test
  void nestsToTheStatedDepthAndNoFurther() {
    String sql = "id = 0";
    String json = "{\"field\": \"id\", \"operator\": \"=\", \"threshold\": 0}";
    for (int i = 1; i <= 100; i++) {
      sql = "(" + sql + (i % 2 == 0 ? " OR id = " : " AND id <> ") + i + ")";
      json = "{\"logicalType\": \"not\", \"sub\": [" + json + "]}";
    }
    assertThat(parse(sql).over(SCHEMA)).accepts(row(SCHEMA, 0)).rejects(row(SCHEMA, 1));
    assertThat(parse(json).describe()).isEqualTo("id = 0");
    for (String deeper :
        new String[] {
          "(" + sql + ")",
          "(".repeat(100_000),
          "{\"logicalType\": \"not\", \"sub\": [" + json + "]}",
          "{\"sub\": [".repeat(100_000)
        }) {
      assertThatThrownBy(() -> parse(deeper)).hasMessageContaining("more than 100 levels");
    }
    assertThatThrownBy(() -> parse("id IN " + "(".repeat(1000) + "1" + ")".repeat(1000)))
        .isInstanceOf(Fault.class);
  }

  @Test
  void takesTenThousandValuesInAListOrAChain() {
    String list = IntStream.range(0, 10_000).mapToObj(i -> "" + 2 * i).collect(joining(", "));
    String chain = "id = " + list.replace(", ", " OR id = ");
    for (String text : new String[] {"id IN (" + list + ")", chain}) {
      RowFilter filter = parse(text);
      assertThat(filter.over(SCHEMA)).accepts(row(SCHEMA, 19_998)).rejects(row(SCHEMA, 19_997));
      assertThat(Binder.boundReferences(SCHEMA.asStruct(), List.of(filter.pruning()), true))
          .containsExactly(1);
    }
  }

  @Test
  void requiredFieldOfANullStructIsNull() {
    RowFilter filter = parse("ship.city IS NULL");
    Schema rows = SCHEMA.select("ship");
    GenericRecord ship = GenericRecord.create(rows.findType("ship").asStructType());
    assertThat(filter.fieldIds()).containsExactly(20);
    assertThat(filter.over(rows)).accepts(row(rows)).rejects(row(rows, ship.copy("City", "Oslo")));
  }

  @Test
  void manyWildcardsDoNotBacktrack() {
    assertThat(parse("name LIKE '" + "%a".repeat(50) + "b'").over(SCHEMA))
        .rejects(row(SCHEMA, 1, "a".repeat(5000)))
        .accepts(row(SCHEMA, 1, "a".repeat(5000) + "b"));
  }
}
