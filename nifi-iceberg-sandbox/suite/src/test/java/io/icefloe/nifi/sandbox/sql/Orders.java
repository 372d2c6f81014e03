package io.icefloe.nifi.sandbox.sql;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.sandbox.Postgres;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A table in PostgreSQL with a column of each common type, and the Iceberg schema that fits it. */
record Orders(Postgres postgres, String name) {
  static final Schema SCHEMA = schema(Types.UUIDType.get());

  /** For tables that are scanned: QueryRecord and PutDatabaseRecord refuse Avro's uuid type. */
  static final Schema UUID_AS_TEXT = schema(Types.StringType.get());

  private static final String COLUMNS =
      """
      id bigint PRIMARY KEY, region text, revision int, due date, slot time, placed timestamp,
      paid timestamptz, amount numeric(20, 2), note text, token bytea, urgent boolean,
      reference uuid""";

  /** The hours go right round the clock, so any shift by a zone crosses a midnight somewhere. */
  private static final String VALUES =
      """
      SELECT id, (ARRAY['north', 'south', 'east'])[id % 3 + 1], 1,
        date '2024-02-20' + id,
        time '00:15:30' + id * interval '1 hour',
        timestamp '2024-02-29 10:00:00.123' + id * interval '1 hour',
        timestamptz '2024-02-29 10:00:00.456+00' + id * interval '1 hour',
        123456789012345678.91 * (id % 3 - 1) + id,
        '订单 "' || id || '", é', int4send(-id), id % 2 = 0, md5(id::text)::uuid
      FROM generate_series(1, 30) AS id""";

  private static Schema schema(Type reference) {
    return new Schema(
        required(1, "id", Types.LongType.get()),
        optional(2, "region", Types.StringType.get()),
        optional(3, "revision", Types.IntegerType.get()),
        optional(4, "due", Types.DateType.get()),
        optional(5, "slot", Types.TimeType.get()),
        optional(6, "placed", Types.TimestampType.withoutZone()),
        optional(7, "paid", Types.TimestampType.withZone()),
        optional(8, "amount", Types.DecimalType.of(20, 2)),
        optional(9, "note", Types.StringType.get()),
        optional(10, "token", Types.BinaryType.get()),
        optional(11, "urgent", Types.BooleanType.get()),
        optional(12, "reference", reference));
  }

  Orders create() throws SQLException {
    postgres.execute("CREATE TABLE %s (%s)".formatted(name, COLUMNS));
    return this;
  }

  /** Adds the ids 1 to 30, ten to a region. Row 7 is null wherever it can be. */
  Orders fill() throws SQLException {
    postgres.execute(
        "INSERT INTO " + name + " " + VALUES,
        "DELETE FROM " + name + " WHERE id = 7",
        "INSERT INTO " + name + " VALUES (7, 'south', 1)");
    return this;
  }

  /** Changes one row and replaces another, so that a second extract is cut up like the first. */
  void change() throws SQLException {
    postgres.execute(
        "UPDATE " + name + " SET revision = 2, note = 'changed' WHERE id = 2",
        "UPDATE " + name + " SET revision = 2, id = 36 WHERE id = 30");
  }

  /** The rows, with each value as Iceberg's generic reader would give it. */
  List<List<Object>> rows() throws SQLException {
    return postgres.query("TABLE " + name);
  }

  /** The rows for a table of {@link #UUID_AS_TEXT}. */
  List<List<Object>> rowsWithUuidAsText() throws SQLException {
    return rows().stream()
        .map(row -> row.stream().map(v -> v instanceof UUID ? v.toString() : v).toList())
        .toList();
  }
}
