package io.icefloe.nifi.sandbox.debezium;

import io.icefloe.nifi.sandbox.Rows;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Reads the table {@code typed} from the source and from a replica, so that the two can be
 * compared. Each gives its values by row and column, under keys such as {@code 1.price}.
 */
final class TypedRows {
  private TypedRows() {}

  /** Reads with Iceberg's own reader. */
  static Map<String, Object> ofReplica(Table replica) {
    Map<String, Object> values = new TreeMap<>();
    for (List<Object> row : Rows.of(replica)) {
      List<NestedField> columns = replica.schema().columns();
      if (values.containsKey(row.get(0) + ".id")) {
        throw new AssertionError(replica + " has two rows with the id " + row.get(0));
      }
      for (int i = 0; i < columns.size(); i++) {
        String name = columns.get(i).name();
        values.put(row.get(0) + "." + name, row.get(i) == null ? null : plain(name, row.get(i)));
      }
    }
    return values;
  }

  /** Reads over JDBC, each column as the Java type that the replica has for it. */
  static Map<String, Object> ofSource(Connection source, Modes modes, Schema replica)
      throws SQLException {
    Map<String, Object> values = new HashMap<>();
    try (Statement statement = source.createStatement()) {
      for (String name : columnNames(statement)) {
        Type type = replica.findType(name);
        String query = "SELECT id, " + expression(name, type, modes) + " FROM typed";
        try (ResultSet rows = statement.executeQuery(query)) {
          while (rows.next()) {
            // These are read as what plain() makes of them, whatever their column's type.
            Object value =
                switch (name) {
                  case "clock_tz" -> rows.getObject(2, LocalTime.class);
                  case "bits", "period" -> rows.getObject(2);
                  case "spot" -> value(rows, ListType.ofRequired(0, DoubleType.get()));
                  default -> value(rows, type);
                };
            values.put(rows.getInt(1) + "." + name, value);
          }
        }
      }
    }
    return values;
  }

  private static List<String> columnNames(Statement statement) throws SQLException {
    List<String> names = new ArrayList<>();
    try (ResultSet none = statement.executeQuery("SELECT * FROM typed LIMIT 0")) {
      for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
        names.add(none.getMetaData().getColumnName(i));
      }
    }
    return names;
  }

  /** The column, with what Debezium itself does to it in these modes. */
  private static String expression(String name, Type type, Modes modes) {
    return switch (name) {
      case "cash" -> "cash::numeric";
      case "free" -> type.typeId() == Type.TypeID.DECIMAL ? "free::" + type : "free";
      case "pairs" -> "replace(hstore_to_json(pairs)::text, ': ', ':')";
      case "spot" -> "CASE WHEN spot IS NOT NULL THEN ARRAY[spot[0], spot[1]] END";
      case "bits" -> "bits::bigint";
      case "period" -> "(extract(epoch FROM period) * 1000000)::bigint";
      case "clock_tz" -> "(clock_tz AT TIME ZONE 'UTC')::time";
      case "raw" -> type.typeId() == Type.TypeID.BINARY ? "raw" : encoded(modes.binary());
      case "clock", "stamp" ->
          modes.time().equals("connect")
              ? "%1$s - extract(microseconds FROM %1$s) %% 1000 * interval '1 us'".formatted(name)
              : name;
      default -> name;
    };
  }

  private static String encoded(String binaryMode) {
    return binaryMode.equals("base64-url-safe")
        ? "translate(encode(raw, 'base64'), '+/', '-_')"
        : "encode(raw, '" + binaryMode + "')";
  }

  /** The second column of a query's result, or of an array's. */
  private static Object value(ResultSet rows, Type type) throws SQLException {
    if (rows.getString(2) == null) {
      return null;
    }
    return switch (type.typeId()) {
      case STRING -> rows.getString(2);
      case DOUBLE -> rows.getDouble(2);
      case BINARY -> ByteBuffer.wrap(rows.getBytes(2));
      case DATE -> rows.getObject(2, LocalDate.class);
      case TIME -> rows.getObject(2, LocalTime.class);
      case TIMESTAMP ->
          ((TimestampType) type).shouldAdjustToUTC()
              ? rows.getObject(2, OffsetDateTime.class)
              : rows.getObject(2, LocalDateTime.class);
      case LIST -> elements(rows.getArray(2), type.asListType().elementType());
      default -> rows.getObject(2);
    };
  }

  private static List<Object> elements(Array array, Type type) throws SQLException {
    List<Object> elements = new ArrayList<>();
    try (ResultSet rows = array.getResultSet()) {
      while (rows.next()) {
        elements.add(value(rows, type));
      }
    }
    return elements;
  }

  /** A replica's value, as something that JDBC can give too. */
  private static Object plain(String name, Object value) {
    return switch (name) {
      case "spot" -> List.of(part(value, "x"), part(value, "y"));
      case "bits" -> BitSet.valueOf((ByteBuffer) value).stream().mapToLong(bit -> 1L << bit).sum();
      case "period" -> value instanceof Map ? micros(value) : value;
      case "clock_tz" -> inUtc(value);
      case "token" -> uuid(value);
      case "tokens" -> ((List<?>) value).stream().map(TypedRows::uuid).toList();
      default -> value;
    };
  }

  /** Iceberg's Parquet reader gives a uuid as its bytes. */
  private static UUID uuid(Object bytes) {
    return bytes == null ? null : UUIDUtil.convert((byte[]) bytes);
  }

  private static long micros(Object duration) {
    return Duration.ofDays(part(duration, "days").longValue())
            .plusHours(part(duration, "hours").longValue())
            .plusMinutes(part(duration, "minutes").longValue())
            .plusSeconds(part(duration, "seconds").longValue())
            .plusNanos(part(duration, "nanos").longValue())
            .toNanos()
        / 1000;
  }

  private static Object inUtc(Object time) {
    if (time instanceof Map) {
      return LocalTime.of(part(time, "hour").intValue(), part(time, "minute").intValue())
          .plusSeconds(part(time, "second").longValue() - part(time, "offsetSeconds").longValue())
          .plusNanos(part(time, "nanos").longValue());
    }
    return time instanceof String text
        ? OffsetTime.parse(text).withOffsetSameInstant(ZoneOffset.UTC).toLocalTime()
        : time;
  }

  private static Number part(Object struct, String name) {
    return (Number) ((Map<?, ?>) struct).get(name);
  }
}
