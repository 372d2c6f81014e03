package io.icefloe.nifi.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real, empty PostgreSQL on loopback, ready for logical replication. It ends when this JVM does,
 * and leaves only its log.
 */
public final class Postgres implements AutoCloseable {
  public static final String USER = "postgres";
  public static final String DATABASE = "postgres";

  private static final File DEBIAN_VERSIONS = new File("/usr/lib/postgresql");

  private final int port = Loopback.freePort();
  private final String password = UUID.randomUUID().toString();
  private final Path log;
  private final Process process;

  private Postgres(Path folder) throws IOException {
    log = Files.createDirectories(folder).resolve("server.log");
    ProcessBuilder builder =
        new ProcessBuilder(command())
            .directory(new File("/"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.put("PATH", programs() + File.pathSeparator + System.getenv("PATH"));
    environment.put("HOST", Loopback.HOST);
    environment.put("PORT", Integer.toString(port));
    environment.put("PGUSER", USER);
    environment.put("PGPASSWORD", password);
    process = builder.start();
  }

  /** Returns once it answers. Its log goes into the folder. */
  public static Postgres start(Path folder) throws IOException {
    Postgres postgres = new Postgres(folder);
    Wait.until("PostgreSQL answers; see " + postgres.log, postgres::answers);
    return postgres;
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  public String url() {
    return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + DATABASE;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), USER, password);
  }

  /** Runs statements, each in a transaction of its own. */
  public void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** A query's rows, with each value as Iceberg's generic reader would give it. */
  public List<List<Object>> query(String sql) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    try (Connection connection = connect();
        ResultSet result = connection.createStatement().executeQuery(sql)) {
      while (result.next()) {
        Object[] row = new Object[result.getMetaData().getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          row[i] = value(result, i + 1);
        }
        rows.add(Arrays.asList(row));
      }
    }
    return rows;
  }

  private static Object value(ResultSet result, int column) throws SQLException {
    return switch (result.getMetaData().getColumnTypeName(column)) {
      case "date" -> result.getObject(column, LocalDate.class);
      case "time" -> result.getObject(column, LocalTime.class);
      case "timestamp" -> result.getObject(column, LocalDateTime.class);
      case "timestamptz" -> result.getObject(column, OffsetDateTime.class);
      case "bytea" -> result.getObject(column) instanceof byte[] b ? ByteBuffer.wrap(b) : null;
      default -> result.getObject(column);
    };
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    Wait.until("PostgreSQL is gone", () -> !process.isAlive());
  }

  private boolean answers() {
    if (!process.isAlive()) {
      throw new IllegalStateException("PostgreSQL did not start. See " + log);
    }
    try (Connection connection = connect()) {
      return connection.isValid(0);
    } catch (SQLException stillStarting) {
      return false;
    }
  }

  private static List<String> command() throws IOException {
    List<String> command = new ArrayList<>();
    // PostgreSQL refuses to run as root.
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    String script = Resources.toString(Resources.getResource(Postgres.class, "postgres.sh"), UTF_8);
    command.addAll(List.of("sh", "-c", script));
    return command;
  }

  /** The folder of the server's programs, which Debian keeps off the PATH. */
  private static File programs() {
    Stream<File> debian =
        Stream.ofNullable(DEBIAN_VERSIONS.listFiles())
            .flatMap(Stream::of)
            .sorted(Comparator.reverseOrder())
            .map(version -> new File(version, "bin"));
    Stream<File> path = Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(File::new);
    return Stream.concat(debian, path)
        .filter(folder -> new File(folder, "initdb").canExecute())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "This test needs PostgreSQL, but initdb is neither under "
                        + DEBIAN_VERSIONS
                        + " nor on the PATH. Install it, as with: apt-get install postgresql"));
  }
}
