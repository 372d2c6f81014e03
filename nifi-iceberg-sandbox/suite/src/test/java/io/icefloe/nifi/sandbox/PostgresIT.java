package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.launcher.Loopback;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class PostgresIT {
  @Test
  void listensOnlyOnLoopbackAndLeavesNothingBehind() throws Exception {
    Postgres postgres = Postgres.start(Scratch.folder("postgres"));
    Path data;
    try (postgres) {
      assertThat(setting(postgres, "listen_addresses")).isEqualTo("127.0.0.1");
      assertThat(setting(postgres, "unix_socket_directories")).isEmpty();
      assertThat(setting(postgres, "wal_level")).isEqualTo("logical");
      data = Path.of(setting(postgres, "data_directory"));
      assertThat(data).isDirectory();
    }

    assertThat(Loopback.accepts(postgres.port())).isFalse();
    assertThat(data).doesNotExist();
  }

  private static String setting(Postgres postgres, String name) throws SQLException {
    try (Connection connection = postgres.connect();
        ResultSet result = connection.createStatement().executeQuery("SHOW " + name)) {
      result.next();
      return result.getString(1);
    }
  }
}
