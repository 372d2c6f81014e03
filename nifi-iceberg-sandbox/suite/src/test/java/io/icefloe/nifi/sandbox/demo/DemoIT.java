package io.icefloe.nifi.sandbox.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The built NAR in a real NiFi. A scenario checks every row itself, and throws if one is wrong. */
class DemoIT {
  private static final Console CONSOLE = new Console(System.out);

  private static Sandbox sandbox;

  @BeforeAll
  static void start() throws IOException {
    sandbox = Sandbox.start(Scratch.folder("demo-test"), Map.of());
  }

  @AfterEach
  void logHasNoErrorOrClassLoadingFault() throws IOException {
    assertThat(sandbox.nifi().loggedFaults()).as("%s", sandbox.nifi().log()).isEmpty();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  @Test
  void everyComponentIsOnOfferWithItsUsagePage() throws IOException {
    requireOffered(Processor.class, "/flow/processor-types");
    requireOffered(ControllerService.class, "/flow/controller-service-types");
  }

  @Test
  void ordersAreLoadedUpsertedAndCopiedWithOneSnapshotEach() throws IOException {
    new OrdersDemo().play(sandbox, CONSOLE);

    Table orders = sandbox.metastore().catalog().loadTable(OrdersDemo.ORDERS);
    Table copy = sandbox.metastore().catalog().loadTable(OrdersDemo.COPY);
    assertThat(orders.spec().isPartitioned()).isTrue();
    assertThat(orders.snapshots()).extracting(Snapshot::operation).hasSize(2).startsWith("append");
    assertThat(copy.snapshots()).hasSize(2);
  }

  @Test
  void usersFileComesBackAsItWent() throws IOException {
    String text =
        """
        id;Post Code;amount;day;seen at;paid;note
        1;007;12345678.91;2024-02-29;2024-03-10 02:30:00.123456;TRUE;"semi;colon, ""quoted""\"
        ;;;;;;
        2;10115;0.5;;;false;"two
        lines, größer"
        """;

    new FileDemo(CsvFile.parse(text)).play(sandbox, CONSOLE);

    assertThat(Rows.of(sandbox.metastore().catalog().loadTable(FileDemo.TABLE)))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "[1, 007, 12345678.91, 2024-02-29, 2024-03-10T02:30:00.123456, true,"
                + " semi;colon, \"quoted\"]",
            "[2, 10115, 0.50, null, null, false, two\nlines, größer]");
  }

  private static void requireOffered(Class<?> kind, String listing) throws IOException {
    Path services =
        Checkout.root().resolve("nifi-iceberg-processors/src/main/resources/META-INF/services");
    List<String> declared =
        Files.readAllLines(services.resolve(kind.getName())).stream()
            .filter(line -> line.startsWith("io.icefloe"))
            .toList();
    JsonNode offered = sandbox.nifi().rest().get(listing + "?bundleGroupFilter=io.icefloe");

    assertThat(Streams.stream(offered.iterator().next()).map(type -> type.get("type").asText()))
        .isNotEmpty()
        .containsAll(declared);
    for (String className : declared) {
      assertThat(sandbox.nifi().usagePage(className))
          .as(className)
          .contains("Properties", "additionalDetails.html");
    }
  }
}
