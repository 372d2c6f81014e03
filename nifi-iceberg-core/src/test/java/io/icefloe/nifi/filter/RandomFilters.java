package io.icefloe.nifi.filter;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** Seeded rows and filters, with the ids of the rows that DuckDB finds for each filter. */
public final class RandomFilters {
  public static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "b", Types.BooleanType.get()),
          optional(3, "i", Types.IntegerType.get()),
          optional(4, "l", Types.LongType.get()),
          optional(5, "f", Types.FloatType.get()),
          optional(6, "d", Types.DoubleType.get()),
          optional(7, "m", Types.DecimalType.of(9, 2)),
          optional(8, "big", Types.DecimalType.of(25, 3)),
          optional(9, "dt", Types.DateType.get()),
          optional(10, "t", Types.TimeType.get()),
          optional(11, "ts", Types.TimestampType.withoutZone()),
          optional(12, "tz", Types.TimestampType.withZone()),
          optional(13, "s", Types.StringType.get()),
          optional(14, "u", Types.UUIDType.get()),
          optional(15, "bin", Types.BinaryType.get()),
          optional(16, "n", Types.StructType.of(required(17, "x", Types.IntegerType.get()))));

  private static final String TABLE =
      "CREATE TABLE r (id BIGINT, b BOOLEAN, i INT, l BIGINT, f FLOAT, d DOUBLE, m DECIMAL(9,2),"
          + " big DECIMAL(25,3), dt DATE, t TIME, ts TIMESTAMP, tz TIMESTAMPTZ, s TEXT, u UUID,"
          + " bin BLOB, n STRUCT(x INT))";

  /** One filter in both syntaxes, and the rows that match it. */
  public record Case(String sql, String json, Set<Long> ids) {
    public RowFilter filter() {
      return RowFilter.parse(sql, SCHEMA, name -> null, ZoneOffset.UTC);
    }
  }

  /** The literals that rows hold, in rising order, and some more that only filters use. */
  private record Pool(
      String name, Function<String, Object> parse, List<String> stored, List<String> others) {}

  private record Tree(String sql, ObjectNode json) {}

  private static final String REALS = "'-Infinity'|-1.5|'-0.0'|0|0.5|2|'Infinity'|'NaN'";
  private static final String TIMES =
      "'1969-12-31 00:00:00.999999%1$s'|'1969-12-31 23:59:59.000999%1$s'|'1970-01-01 00:00:00%1$s'"
          + "|'2024-03-01 00:00:00%1$s'|'2024-03-01 10:00:00.123456%1$s'"
          + "|'2024-03-01 23:59:59.999999%1$s'|'2024-03-10 02:30:00%1$s'";
  private static final List<Pool> POOLS =
      List.of(
          pool("b", Boolean::valueOf, "false|true", "true"),
          pool(
              "i",
              Integer::valueOf,
              "-11|-10|0|1|9|10|2147483647",
              "1.5|-0.5|3000000000|-2147483648|-2147483647|19"),
          pool(
              "l",
              Long::valueOf,
              "-5|0|7|4294967296|9223372036854775807",
              "6.5|-99999999999999999999"),
          pool("f", Float::valueOf, REALS, "1|-7"),
          pool("d", Double::valueOf, REALS, "0.1|-7"),
          pool(
              "m",
              v -> new BigDecimal(v).setScale(2),
              "-9999999.99|-0.01|0|1.5|1.55|100",
              "1.555|1.50|10000000"),
          pool(
              "big",
              v -> new BigDecimal(v).setScale(3),
              "-1|0.001|12345678901234567890.5",
              "0.0005|0"),
          pool(
              "dt",
              LocalDate::parse,
              "'1500-01-01'|'1582-10-10'|'1969-12-31'|'1970-01-01'|'2024-02-29'|'2024-03-01'|'2024-03-31'",
              "TIMESTAMP '2024-02-29 12:00:00'|DATE '2024-04-01'|DATE '1583-01-01'"),
          pool(
              "t",
              LocalTime::parse,
              "'00:00:00'|'10:00:00.000001'|'23:59:59.999999'",
              "TIME '10:00:00'"),
          pool(
              "ts",
              v -> LocalDateTime.parse(v.replace(' ', 'T')),
              TIMES.formatted(""),
              "'1969-12-31 00:00:00.5'|DATE '2024-03-02'|'2024-03-01 10:00:00.123'"),
          pool(
              "tz",
              v -> OffsetDateTime.parse(v.replace(' ', 'T')),
              TIMES.formatted("Z"),
              "'2024-03-01 08:00:00+08'|'2024-03-02 00:00:00Z'"),
          pool(
              "s",
              v -> v,
              "''|'2023-02-30'|'A_c'|'a'|'ab'|'abc'|'abcdefghijklmnopqrstuvwxyz'|'it''s'|'é'|'\uffee'|'😀'|'😀😀a'",
              "'abcdefghijklmnopq'|'b'|'0000-00-00'"),
          pool(
              "u",
              UUID::fromString,
              "'10000000-0000-0000-0000-000000000000'|'10000000-0000-0000-9000-000000000000'|'90000000-0000-0000-0000-000000000000'",
              "'50000000-0000-0000-0000-000000000000'"),
          pool(
              "bin",
              v -> ByteBuffer.wrap(v.getBytes(StandardCharsets.UTF_8)),
              "''|'a'|'ab'",
              "'b'"),
          pool(
              "n.x",
              v ->
                  Warehouse.row(
                      new Schema(SCHEMA.findType("n").asStructType().fields()), Integer.valueOf(v)),
              "1|2|3",
              "0|2.5"));
  private static final List<String> PATTERNS =
      List.of(
          "a%",
          "ab%",
          "%",
          "_",
          "%c",
          "a_c",
          "%b%",
          "😀%",
          "_😀_",
          "abc",
          "",
          "A!_%",
          "2023-02-30%",
          "É");

  private final Random random;
  private final List<Record> rows = new ArrayList<>();
  private final List<Case> cases = new ArrayList<>();

  public RandomFilters(long seed, int rowCount, int caseCount) {
    this.random = new Random(seed);
    try (Connection db = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = db.createStatement()) {
      sql.execute("SET autoinstall_known_extensions = false; PRAGMA disable_optimizer");
      sql.execute(TABLE);
      sql.execute("INSERT INTO r VALUES " + makeRows(rowCount));
      while (cases.size() < caseCount) {
        Tree tree = tree(random.nextInt(4));
        Set<Long> ids = new TreeSet<>();
        try (ResultSet found = sql.executeQuery("SELECT id FROM r WHERE " + tree.sql)) {
          while (found.next()) {
            ids.add(found.getLong(1));
          }
        }
        cases.add(new Case(tree.sql, tree.json.toString(), ids));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs of ten rows have similar values, so that statistics have something to tell. */
  public List<Record> rows() {
    return rows;
  }

  public List<Case> cases() {
    return cases;
  }

  private static Pool pool(
      String name, Function<String, Object> parse, String stored, String others) {
    return new Pool(name, parse, List.of(stored.split("\\|")), List.of(others.split("\\|")));
  }

  private String makeRows(int count) {
    List<String> tuples = new ArrayList<>();
    int[] first = new int[POOLS.size()];
    int[] choices = new int[POOLS.size()];
    for (long id = 0; id < count; id++) {
      Record row = Warehouse.row(SCHEMA, id);
      StringBuilder tuple = new StringBuilder("(" + id);
      for (int c = 0; c < POOLS.size(); c++) {
        Pool pool = POOLS.get(c);
        if (id % 10 == 0) {
          first[c] = random.nextInt(pool.stored.size() + 1);
          choices[c] = 1 + random.nextInt(3);
        }
        int index = (first[c] + random.nextInt(choices[c])) % (pool.stored.size() + 1);
        if (index == pool.stored.size()) {
          tuple.append(", NULL");
        } else {
          String text = text(pool.stored.get(index));
          row.set(c + 1, pool.parse.apply(text));
          String quoted = "'" + text.replace("'", "''") + "'";
          tuple.append(", ").append(pool.name.equals("n.x") ? "{'x': " + text + "}" : quoted);
        }
      }
      rows.add(row);
      tuples.add(tuple + ")");
    }
    return String.join(", ", tuples);
  }

  private static String text(String literal) {
    return literal.endsWith("'")
        ? literal.substring(literal.indexOf('\'') + 1, literal.length() - 1).replace("''", "'")
        : literal;
  }

  private Tree tree(int depth) {
    if (depth == 0) {
      return predicate(pick(POOLS));
    }
    String logic = pick(List.of("AND", "OR", "NOT"));
    List<Tree> parts =
        Stream.generate(() -> tree(random.nextInt(depth)))
            .limit(logic.equals("NOT") ? 1 : 2 + random.nextInt(2))
            .toList();
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("logicalType", logic);
    json.putArray("sub").addAll(parts.stream().map(Tree::json).toList());
    // Without brackets where precedence makes them needless.
    String joined = parts.stream().map(Tree::sql).collect(joining(" " + logic + " "));
    String sql =
        switch (logic) {
          case "NOT" -> "NOT (" + joined + ")";
          case "OR" -> "(" + joined + ")";
          default -> joined;
        };
    return new Tree(sql, json);
  }

  private Tree predicate(Pool pool) {
    String not = random.nextInt(3) == 0 ? "NOT " : "";
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("field", pool.name);
    int kind = random.nextInt(8);
    if (kind == 0) {
      json.put("operator", "IS " + not + "NULL");
      return new Tree(pool.name + " IS " + not + "NULL", json);
    }
    if (kind <= 2) {
      List<String> values =
          Stream.generate(() -> literal(pool))
              .limit(kind == 1 ? 2 : 1 + random.nextInt(4))
              .toList();
      ArrayNode array =
          json.put("operator", not + (kind == 1 ? "BETWEEN" : "IN")).putArray("threshold");
      values.forEach(value -> array.add(text(value)));
      String rest =
          kind == 1
              ? "BETWEEN " + String.join(" AND ", values)
              : "IN (" + String.join(", ", values) + ")";
      return new Tree(pool.name + " " + not + rest, json);
    }
    if (kind <= 4 && (pool.name.equals("s") || random.nextInt(4) == 0)) {
      String like = not + pick(List.of("LIKE", "LIKE", "ILIKE"));
      String pattern = pick(PATTERNS);
      json.put("field", "s").put("operator", like).put("threshold", pattern).put("escape", "!");
      return new Tree("s " + like + " '" + pattern + "' ESCAPE '!'", json);
    }
    String operator = pick(List.of("=", "<>", "<", "<=", ">", ">="));
    String value = literal(pool);
    json.put("operator", operator).put("threshold", text(value));
    String mirrored =
        operator.equals("<>") ? operator : StringUtils.replaceChars(operator, "<>", "><");
    return new Tree(
        random.nextInt(5) == 0
            ? value + " " + mirrored + " " + pool.name
            : pool.name + " " + operator + " " + value,
        json);
  }

  private String literal(Pool pool) {
    return pick(random.nextInt(3) == 0 ? pool.others : pool.stored);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
