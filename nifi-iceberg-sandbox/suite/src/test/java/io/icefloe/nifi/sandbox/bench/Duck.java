package io.icefloe.nifi.sandbox.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** DuckDB on one thread: a contender, the judge of written tables, and the maker of text input. */
final class Duck implements AutoCloseable {
  private final Connection connection;

  Duck() throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:");
    run(
        "SET threads = 1; SET autoinstall_known_extensions = false; SET TimeZone = 'UTC';"
            + " SET enable_external_file_cache = false");
  }

  /** The data files of a table that has no delete files, as a relation. */
  static String files(Table table) throws IOException {
    return parquet(Tables.files(table).stream().map(file -> file.path().toString()).toList());
  }

  static String parquet(List<String> locations) {
    return locations.stream()
        .map(location -> quote(StringUtils.removeStart(location, "file:")))
        .collect(Collectors.joining(", ", "read_parquet([", "])"));
  }

  Digest digest(String relation) throws SQLException {
    List<String> sums =
        row("SELECT count(*), sum(hash(t)) % 9223372036854775807 FROM " + relation + " t");
    return new Digest(Long.parseLong(sums.get(0)), Long.parseLong(sums.get(1)));
  }

  /** Decodes every value, writes nothing, and returns the number of rows. */
  long read(String relation) throws SQLException {
    return Long.parseLong(row("SELECT count(*), max(COLUMNS(*)) FROM " + relation).get(0));
  }

  /** Returns the new file as a relation. */
  String copy(String relation, Path to) throws SQLException {
    return parquet(List.of(copy(relation, Format.PARQUET, to).toString()));
  }

  Path copy(String relation, Format format, Path to) throws SQLException {
    run(
        "COPY (FROM %s) TO %s (FORMAT %s%s)"
            .formatted(
                relation, quote(to), format, format == Format.PARQUET ? ", COMPRESSION zstd" : ""));
    return to;
  }

  Path export(Table table, Format format, Path to) throws IOException, SQLException {
    String columns =
        table.schema().columns().stream()
            .map(
                column ->
                    column.type() instanceof Types.TimestampType
                        ? "strftime(%1$s::TIMESTAMP, '%%Y-%%m-%%d %%H:%%M:%%S.%%g') AS %1$s"
                            .formatted(column.name())
                        : column.name())
            .collect(Collectors.joining(", "));
    String nulls = format == Format.CSV ? ", NULL 'NULL'" : "";
    run(
        "COPY (SELECT %s FROM %s) TO %s (FORMAT %s%s)"
            .formatted(columns, files(table), quote(to), format, nulls));
    return to;
  }

  /** What {@link #export} wrote, as a relation. */
  static String text(Path file, Format format, Schema schema) {
    return relation(List.of(file), format, schema, "NULL");
  }

  static String relation(List<Path> files, Format format, Schema schema, String csvNull) {
    if (format == Format.PARQUET) {
      return parquet(files.stream().map(Path::toString).toList());
    }
    String columns =
        schema.columns().stream()
            .map(column -> column.name() + ": " + quote(column.type()))
            .collect(Collectors.joining(", "));
    String options = format == Format.CSV ? ", header = true, nullstr = " + quote(csvNull) : "";
    return "read_%s([%s], columns = {%s}%s)"
        .formatted(
            format,
            files.stream().map(Duck::quote).collect(Collectors.joining(", ")),
            columns,
            options);
  }

  List<String> row(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      List<String> values = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        values.add(result.getString(i));
      }
      return values;
    }
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String quote(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
