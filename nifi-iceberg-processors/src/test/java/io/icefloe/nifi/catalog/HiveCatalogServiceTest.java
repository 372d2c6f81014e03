package io.icefloe.nifi.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs no metastore. The sandbox tests the rest against a real one. */
class HiveCatalogServiceTest {
  private static final String URI = "hive-metastore-uri";

  @RegisterExtension final Services services = new Services();
  @AutoClose final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final String uri = "thrift://127.0.0.1:" + server.getLocalPort();

  HiveCatalogServiceTest() throws IOException {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:hive2://127.0.0.1:10000/default;password=hunter2 | is a JDBC URL
          JDBC:mysql://127.0.0.1/hive?password=hunter2          | is a JDBC URL
          thrift://127.0.0.1:1,http://me:hunter2@127.0.0.1      | URI number 2 is not like thrift://
          thrift://127.0.0.1:99999                              | URI number 1 is not like thrift://
          ,                                                     | no metastore is named
          """)
  void explainsAWrongUriWithoutRepeatingIt(String typed, String problem) {
    assertThat(services.problems(new HiveCatalogService(), Map.of(URI, typed)))
        .contains(problem)
        .doesNotContain("hunter2");
  }

  @Test
  void validatesAndEnablesWithoutConnecting() throws IOException {
    String namenode = "127.0.0.1:" + server.getLocalPort();
    var properties = Map.of(URI, uri, "hdfs-nameservice", "mycluster", "hdfs-namenodes", namenode);
    assertThat(services.problems(new HiveCatalogService(), properties)).isEmpty();
    services.enable(new HiveCatalogService(), properties);
    services.folder("hdfs://" + namenode + "/warehouse");

    server.setSoTimeout(1);
    assertThatThrownBy(server::accept).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aMetastoreThatNeverAnswersMeetsATimeout() {
    Catalog catalog =
        services.enable(
            new HiveCatalogService(),
            Map.of(URI, uri, "hive.metastore.client.socket.timeout", "100ms"));

    Fault fault = Fault.of(catchThrowable(() -> catalog.loadTable(Orders.NAME)));

    assertThat(fault.isTemporary()).isTrue();
    assertThat(fault).hasMessageContaining(uri).hasMessageContaining("timed out");
  }

  @Test
  void aNameNodeThatNeverAnswersMeetsATimeout() {
    String warehouse = "hdfs://127.0.0.1:" + server.getLocalPort() + "/warehouse";
    Catalog catalog =
        services.enable(
            new HadoopCatalogService(),
            Map.of("warehouse-path", warehouse, "ipc.client.rpc-timeout.ms", "100"));

    Fault fault = Fault.of(catchThrowable(() -> catalog.tableExists(Orders.NAME)));

    assertThat(fault.isTemporary()).isTrue();
    assertThat(fault).hasMessageContaining("did not answer").hasMessageContaining("timeout");
  }

  @Test
  void verifyRecognisesAnotherThriftService() throws Exception {
    var steps = verifyInBackground();
    try (Socket caller = server.accept()) {
      refuseMethod(caller);
      assertThat(steps.join().get(0)).startsWith("FAILED").contains("looks like HiveServer2");
    }
    assertThat(steps.join().subList(2, 4)).allMatch(step -> step.startsWith("SKIPPED"));
  }

  @Test
  void verifyDoesNotTakeAWebPageForAHugeMessage() throws IOException {
    var steps = verifyInBackground();
    try (Socket caller = server.accept()) {
      caller.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(US_ASCII));
      assertThat(steps.join().get(0)).startsWith("FAILED").contains("that this is its port");
    }
  }

  private CompletableFuture<List<String>> verifyInBackground() {
    return CompletableFuture.supplyAsync(
        () -> services.verify(new HiveCatalogService(), Map.of(URI, uri)));
  }

  private static void refuseMethod(Socket caller) throws TException {
    var protocol = new TBinaryProtocol(new TSocket(caller));
    TMessage call = protocol.readMessageBegin();
    TProtocolUtil.skip(protocol, TType.STRUCT);
    protocol.writeMessageBegin(new TMessage(call.name, TMessageType.EXCEPTION, call.seqid));
    new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name")
        .write(protocol);
    protocol.getTransport().flush();
  }

  @Test
  void verifyHidesASensitiveValueThatHadoopQuotes() {
    var secret =
        new PropertyDescriptor.Builder()
            .name("ipc.client.connect.timeout")
            .dynamic(true)
            .sensitive(true)
            .build();
    var context =
        new MockConfigurationContext(
            Map.of(HiveCatalogService.METASTORE, uri, secret, "hunter2"), null);

    var steps = new HiveCatalogService().verify(context, services.runner().getLogger(), Map.of());

    assertThat(steps.get(0).getExplanation()).contains("********").doesNotContain("hunter2");
  }
}
