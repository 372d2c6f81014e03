package io.icefloe.nifi.sandbox.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Real Debezium's events from a real PostgreSQL, applied by a real NiFi that is not on UTC. */
@Tag("full")
@Tag(Nar.EACH)
class DebeziumIT {
  private static final String MODES = "io.icefloe.nifi.sandbox.debezium.Modes#ALL";
  private static final Predicate<String> SNAPSHOT =
      Pattern.compile("\"(__)?op\":\"r\"").asPredicate();

  /** In these Debezium marks every kind of large value that it leaves out. */
  private static final List<Modes> MARKING = List.of(Modes.ALL.get(0), Modes.ALL.get(2));

  private static final List<String> FORMS = List.of("enveloped", "unwrapped");
  private static final List<String> ROUTED = List.of("typed", "large", "misfit");
  private static final Predicate<String> DELETE =
      Pattern.compile("\"(__)?op\":\"d\"").asPredicate();
  private static final Map<TableIdentifier, List<List<Object>>> BEFORE_REKEYING = new HashMap<>();

  private static Path folder;
  private static Postgres postgres;
  private static Debezium debezium;
  private static Sandbox sandbox;
  private static Inbox inbox;
  private static int delivered;

  @BeforeAll
  static void replicate() throws IOException, SQLException {
    folder = Scratch.folder("debezium");
    postgres = Postgres.start(folder.resolve("postgres"));
    run("snapshot.sql");
    debezium = new Debezium(folder.resolve("debezium"), postgres, Modes.ALL);
    sandbox = Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
    debezium.awaitEvent("typed");
    run("changes.sql");
    debezium.awaitEvent("finished");
    debezium.close();

    inbox = Inbox.create(folder.resolve("inbox"));
    Group group = sandbox.nifi().upload(flow()).enable().start();
    // The snapshot is committed first, so that the changes have stored rows to replace.
    for (Modes modes : Modes.ALL) {
      createWithNativeTypes(modes);
      deliver(modes, "typed", "enveloped", SNAPSHOT);
      deliver(modes, "typed", "unwrapped", SNAPSHOT);
    }
    awaitDelivered(group);
    for (Modes modes : Modes.ALL) {
      deliver(modes, "typed", "enveloped", SNAPSHOT.negate());
      deliver(modes, "typed", "unwrapped", SNAPSHOT.negate());
      deliver(modes, "endless", "enveloped", event -> true);
      deliver(modes, "large", "enveloped", event -> true);
    }
    deliver(Modes.ALL.get(0), "misfit", "enveloped", event -> true);
    deliver(Modes.ALL.get(0), "misfit", "unwrapped", event -> true);
    awaitDelivered(group);
    replicateWholeDatabase(group);
    replicateRekeyed(group);
  }

  /**
   * The events of three tables are shuffled together, each table's in their order, and routed apart
   * again.
   */
  private static void replicateWholeDatabase(Group group) throws IOException {
    group.set("Put", "table-name", "routed_${filename}_${iceberg.route}");
    for (String form : FORMS) {
      List<Iterator<String>> tables = new ArrayList<>();
      for (String table : ROUTED) {
        tables.add(debezium.events(Modes.ALL.get(0), table, form).iterator());
      }
      List<String> stream = new ArrayList<>();
      while (tables.stream().anyMatch(Iterator::hasNext)) {
        tables.stream().filter(Iterator::hasNext).forEach(events -> stream.add(events.next()));
      }
      group.set("Put", "route-field", form.equals("enveloped") ? "source.table" : "__table");
      group.start();
      deliver(TableIdentifier.of("replica", form), stream);
      awaitDelivered(group);
    }
    group.set("Put", "route-field", null);
    group.set("Put", "table-name", "${filename}");
  }

  /** The second of three batches ends between the two events of a change of the key. */
  private static void replicateRekeyed(Group group) throws IOException {
    group.set("Put", "update-columns", "PRESENT");
    group.start();
    for (int batch = 0; batch < 3; batch++) {
      for (Modes modes : MARKING) {
        for (String form : FORMS) {
          List<String> events = debezium.events(modes, "rekeyed", form);
          int[] cuts = {
            0,
            Iterables.indexOf(events, SNAPSHOT.negate()::test),
            Iterables.indexOf(events, DELETE::test) + 1,
            events.size()
          };
          if (batch == 1) {
            BEFORE_REKEYING.put(name(modes, "rekeyed", form), rekeyedRows(modes, form));
          }
          deliver(name(modes, "rekeyed", form), events.subList(cuts[batch], cuts[batch + 1]));
        }
      }
      awaitDelivered(group);
    }
  }

  @AfterAll
  static void shutDown() throws IOException {
    try (Postgres source = postgres;
        Debezium connectors = debezium;
        Sandbox servers = sandbox) {
      assertThat(servers == null ? List.of() : servers.nifi().loggedFaults()).isEmpty();
    }
  }

  @ParameterizedTest
  @FieldSource(MODES)
  void tableThatEnvelopesCreateEqualsItsSource(Modes modes) throws IOException, SQLException {
    requireEqualToSource(modes, "enveloped");
  }

  @ParameterizedTest
  @FieldSource(MODES)
  void existingTableThatUnwrappedEventsEvolveEqualsItsSource(Modes modes)
      throws IOException, SQLException {
    requireEqualToSource(modes, "unwrapped");
  }

  @ParameterizedTest
  @FieldSource(MODES)
  void infiniteTimesAreBadRecords(Modes modes) throws IOException {
    assertThat(Rows.of(table(modes, "endless", "enveloped")))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(1, 11);
    assertThat(reasons(modes, "endless", "enveloped"))
        .hasSize(16)
        .allSatisfy(reason -> assertThat(reason).contains("infinity", "make the column a string"));
  }

  @ParameterizedTest
  @FieldSource(MODES)
  void largeValueThatAnUpdateLeftOutIsNotOverwritten(Modes modes) throws IOException {
    // In its base64 modes Debezium sends a plain null for the bytea of row 2, which nothing can
    // tell
    // from an update to null. The manual says so, and this shows when a later Debezium mends it.
    boolean sendsNull = modes.binary().startsWith("base64");
    assertThat(Rows.of(table(modes, "large", "enveloped")))
        .hasSize(7)
        .filteredOn(row -> row.get(1) != null)
        .extracting(row -> row.get(0))
        .isEqualTo(sendsNull ? List.of(2) : List.of());
    assertThat(reasons(modes, "large", "enveloped"))
        .hasSize(sendsNull ? 6 : 7)
        .allSatisfy(reason -> assertThat(reason).contains("REPLICA IDENTITY FULL"));
  }

  @ParameterizedTest
  @FieldSource("MARKING")
  void partialUpdatesKeepLargeValuesThroughChangesOfTheKey(Modes modes) throws IOException {
    for (String form : FORMS) {
      assertThat(debezium.events(modes, "rekeyed", form))
          .as("a create that has the placeholder")
          .anyMatch(
              event -> event.contains("op\":\"c\"") && event.contains("__debezium_unavailable"));
      List<List<Object>> expected = new ArrayList<>();
      for (List<Object> row : BEFORE_REKEYING.get(name(modes, "rekeyed", form))) {
        assertThat(row).anyMatch(value -> String.valueOf(value).length() > 10_000);
        List<Object> moved = new ArrayList<>(row);
        moved.set(0, (Integer) row.get(0) + 20);
        moved.set(1, 2);
        expected.add(moved);
      }

      assertThat(expected).hasSize(7);
      assertThat(reasons(modes, "rekeyed", form)).isEmpty();
      Rows.requireSame(form, expected, rekeyedRows(modes, form));
    }
  }

  @Test
  void deleteByAKeyThatIsNotTheReplicaIdentityRemovesNoOtherRow() throws IOException {
    for (String form : FORMS) {
      assertThat(Rows.of(table(Modes.ALL.get(0), "misfit", form)))
          .containsExactlyInAnyOrder(List.of(1, 0, "stays"), List.of(2, 7, "goes"));
      assertThat(reasons(Modes.ALL.get(0), "misfit", form))
          .singleElement()
          .asString()
          .contains("did not log");
    }
  }

  @Test
  void oneStreamOfSeveralTablesGivesEachItsOwnColumnsAndRows() throws SQLException {
    Modes modes = Modes.ALL.get(0);
    for (String form : FORMS) {
      Function<String, Table> routed =
          table ->
              sandbox
                  .metastore()
                  .catalog()
                  .loadTable(TableIdentifier.of("replica", "routed_" + form + "_" + table));
      for (String table : ROUTED) {
        assertThat(columns(routed.apply(table)))
            .as(form)
            .isEqualTo(columns(table(modes, table, "enveloped")));
      }
      assertThat(Rows.of(routed.apply("large"))).hasSize(7);
      assertThat(Rows.of(routed.apply("misfit"))).hasSize(2);
      try (Connection connection = postgres.connect()) {
        Table typed = routed.apply("typed");
        assertThat(
                Maps.difference(
                    TypedRows.ofSource(connection, modes, typed.schema()),
                    TypedRows.ofReplica(typed)))
            .hasToString("equal");
      }
    }
  }

  /**
   * JsonTreeReader orders the fields of all tables as one schema, so only the built-in JSON keeps
   * each table's order.
   */
  private static List<String> columns(Table table) {
    Stream<String> columns =
        table.schema().columns().stream()
            .map(
                column ->
                    column.name() + (column.isRequired() ? " required " : " ") + column.type());
    return (Nar.UNDER_TEST == Nar.DEFAULT ? columns : columns.sorted()).toList();
  }

  private static List<List<Object>> rekeyedRows(Modes modes, String form) {
    return Rows.of(table(modes, "rekeyed", form)).stream()
        .map(row -> row.stream().map(DebeziumIT::withBytesAsHex).toList())
        .toList();
  }

  /** Iceberg's reader gives a UUID as an array, which equals no other. */
  private static Object withBytesAsHex(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(DebeziumIT::withBytesAsHex).toList();
    }
    Object bytes = value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : value;
    return bytes instanceof byte[] array ? HexFormat.of().formatHex(array) : value;
  }

  private static void requireEqualToSource(Modes modes, String form)
      throws IOException, SQLException {
    assertThat(reasons(modes, "typed", form)).isEmpty();
    Table replica = table(modes, "typed", form);
    assertThat(List.of("day", "clock", "clock3", "stamp", "stamp3", "instant", "token"))
        .map(name -> replica.schema().findType(name).toString())
        .containsExactly("date", "time", "time", "timestamp", "timestamp", "timestamptz", "uuid");
    try (Connection connection = postgres.connect()) {
      Map<String, Object> source = TypedRows.ofSource(connection, modes, replica.schema());
      assertThat(source).containsKeys("1.id", "11.id", "25.id", "42.id");
      assertThat(Maps.difference(source, TypedRows.ofReplica(replica))).hasToString("equal");
    }
  }

  /** Has the columns for which some modes would create a string or a double. */
  private static void createWithNativeTypes(Modes modes) throws IOException {
    boolean hex = modes.binary().equals("hex");
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "price", Types.DecimalType.of(12, 2)),
            optional(3, "whole", Types.DecimalType.of(10, 0)),
            optional(4, "free", Types.DecimalType.of(20, 9)),
            optional(5, "cash", Types.DecimalType.of(19, 2)),
            optional(6, "clock_tz", Types.TimeType.get()),
            optional(7, "raw", hex ? Types.StringType.get() : Types.BinaryType.get()));
    Tables.create(
        sandbox.metastore().catalog(), name(modes, "typed", "unwrapped"), schema, List.of());
  }

  private static Flow flow() {
    Flow flow = new Flow("Debezium");
    Service catalog = sandbox.metastore().catalogService(flow);
    TableIdentifier byFilename = TableIdentifier.of("replica", "${filename}");
    Processor put =
        Sandbox.onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, byFilename, Cell.at(0, 1))
            .set("write-mode", "UPSERT")
            .set("change-format", "DEBEZIUM")
            .set("key-columns", "id")
            .set("create-table", "true")
            .set("unmatched-field-behavior", "EVOLVE")
            .set("max-invalid-records", "100");
    // This class runs once for each NAR, so each run takes one of the two ways to read JSON.
    if (Nar.UNDER_TEST == Nar.DEFAULT) {
      put.set("content-format", "JSON");
    } else {
      put.set("record-reader", flow.service("JSON", Kind.JSON_READER));
    }
    Processor keep =
        flow.processor("Keep", Kind.PUT_FILE, Cell.at(0, 2))
            .set("Directory", folder.resolve("invalid").toAbsolutePath() + "/${iceberg.route}")
            .terminate("success");
    flow.connect(inbox.pickUp(flow, "Get", Cell.at(0, 0)), "success", put);
    flow.connect(put, "invalid", keep);
    flow.collect(put, "success", Cell.at(2, 1));
    flow.collect(keep, "failure", Cell.at(1, 2));
    return flow;
  }

  private static void deliver(Modes modes, String table, String form, Predicate<String> wanted)
      throws IOException {
    deliver(
        name(modes, table, form),
        debezium.events(modes, table, form).stream().filter(wanted).toList());
  }

  private static void deliver(TableIdentifier table, List<String> events) throws IOException {
    inbox.deliver(table.name(), (String.join("\n", events) + "\n").getBytes(UTF_8));
    delivered++;
  }

  private static void awaitDelivered(Group group) {
    group.await("the events are applied", () -> group.queued("Put", "success") == delivered);
    group.stop("Put");
    group.await("the bad records are kept", () -> group.queued("Put", "invalid") == 0);
    group.start();
  }

  /** Why each bad record of a table was set aside. */
  private static List<String> reasons(Modes modes, String table, String form) throws IOException {
    Path file = folder.resolve("invalid").resolve(name(modes, table, form).name());
    return Files.exists(file)
        ? Files.readAllLines(file).stream()
            .map(line -> line.substring(line.lastIndexOf("\"column\":")))
            .toList()
        : List.of();
  }

  private static Table table(Modes modes, String table, String form) {
    return sandbox.metastore().catalog().loadTable(name(modes, table, form));
  }

  private static TableIdentifier name(Modes modes, String table, String form) {
    return TableIdentifier.of("replica", String.join("_", modes.name(), table, form));
  }

  private static void run(String script) throws IOException, SQLException {
    String sql = Resources.toString(Resources.getResource(DebeziumIT.class, script), UTF_8);
    postgres.execute(sql.split(";\n"));
  }
}
