package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.catalog.RestCatalogService;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.catalog.StandIn;
import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.sandbox.rest.RestServer;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import io.icefloe.nifi.sandbox.rest.RestServer.Request;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.ssl.SSLContextService;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestCatalogServiceTest {
  @RegisterExtension final Services services = new Services();

  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  private List<String> verify(String... changes) {
    if (services.runner().getControllerService("s3") == null) {
      RestWarehouse.enableStorage(services.runner());
    }
    return services.verify(new RestCatalogService(), changed(changes));
  }

  private Map<String, String> changed(String... changes) {
    Map<String, String> properties = new HashMap<>(lake.properties);
    for (int i = 0; i < changes.length; i += 2) {
      properties.put(changes[i], changes[i + 1]);
    }
    return properties;
  }

  private List<Request> record() {
    List<Request> requests = new CopyOnWriteArrayList<>();
    lake.rest.around =
        (request, proper) -> {
          requests.add(request);
          return proper.get();
        };
    return requests;
  }

  private PutFlow appender() {
    PutFlow flow = new PutFlow(lake);
    flow.create(FLAT, 2);
    return flow;
  }

  private static String waits(PutFlow flow) {
    flow.runner.enqueue(json("2,eu,waited"));
    flow.run();
    flow.runner.assertQueueNotEmpty();
    return flow.warnings().toString();
  }

  @Test
  void enablingSendsNothing() {
    List<Request> requests = record();
    appender();
    assertThat(requests).isEmpty();
  }

  @Test
  void tableIsCreatedWithEveryLevelOfItsNamespace() {
    new PutFlow(lake)
        .set(
            "create-table",
            "true",
            "catalog-namespace",
            "emea.größe.raw data",
            "table-name",
            "my+orders")
        .put("1,eu,a");
    Table table =
        lake.catalog().loadTable(TableIdentifier.of("emea", "größe", "raw data", "my+orders"));
    assertThat(Warehouse.rows(table)).map(OrdersFlow::spell).containsExactly("1,eu,a");
  }

  @ParameterizedTest
  @CsvSource({
    "sales, order, nearest tables in sales are: orders",
    "sale, orders, nearest namespaces are: sales",
    "sales, .., cannot be the name",
    "sales, a/b, cannot be the name",
    "sales..x, orders, cannot be the name"
  })
  void wrongNameIsExplained(String namespace, String table, String words) {
    assertThat(
            appender()
                .set("catalog-namespace", namespace, "table-name", table)
                .refuse(json("1,eu,a")))
        .contains(words);
  }

  @Test
  void tokenIsKeptUntilItIsAboutToExpire() {
    List<Request> requests = record();
    PutFlow flow = appender();
    flow.put("1,eu,a");
    flow.put("2,eu,a");
    assertThat(requests).filteredOn(request -> request.path().endsWith("/tokens")).hasSize(1);

    lake.rest.tokenSeconds = 0;
    requests.clear();
    new PutFlow(lake).put("3,eu,a");
    assertThat(requests)
        .filteredOn(request -> request.path().endsWith("/tokens"))
        .hasSizeGreaterThan(2);
  }

  @Test
  void tokenThatIsRefusedAtTheCommitIsReplaced() {
    PutFlow flow = appender();
    lake.beforeNextCommit(lake.rest.tokens::clear);
    flow.put("1,eu,a");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void outageOfTheAuthorizationServerIsWaitedOut() {
    PutFlow flow = appender();
    flow.put("1,eu,a");
    lake.rest.tokens.clear();
    lake.rest.around =
        (request, proper) ->
            request.path().endsWith("/tokens") ? new Reply(500, "down") : proper.get();
    assertThat(waits(flow)).contains("authorization server gave no token");
    lake.mend();
    flow.run();
    assertThat(flow.rows()).hasSize(2);
  }

  @Test
  void expiredBearerTokenIsWaitedOutAndNeverShown() {
    lake.properties.putAll(
        Map.of(
            "rest-authentication", "BEARER_TOKEN", "bearer-token", " Bearer " + RestServer.TOKEN));
    PutFlow flow = appender();
    flow.put("1,eu,a");
    lake.rest.tokens.clear();
    assertThat(waits(flow))
        .contains("does not know who is asking", "********")
        .doesNotContain(RestServer.TOKEN);
  }

  @ParameterizedTest
  @CsvSource({
    "404, <html>No backend</html>, Catalog URI",
    "200, <html>Sign in</html>, no proper answer",
    "503, '', did not answer",
    "429, '', no proper answer"
  })
  void gatewayThatAnswersForTheCatalogIsWaitedOut(int status, String body, String words) {
    PutFlow flow = appender().set("create-table", "true");
    flow.put("1,eu,a");
    lake.rest.around = (request, proper) -> new Reply(status, body);
    assertThat(waits(flow)).contains(words);
  }

  @Test
  void requestsAreSignedWithTheStorageServicesKeys() {
    Map<String, String> storage = lake.s3.properties();
    storage.put("s3-region", "eu-west-1");
    Runners.enable(services.runner(), "s3", new S3StorageService(), storage);
    List<Request> requests = record();
    verify("rest-authentication", "SIGV4", "rest.signing-name", "glue");
    assertThat(requests.get(0).headers().getFirst("Authorization"))
        .matches(
            "AWS4-HMAC-SHA256 Credential=the-id/\\d{8}/eu-west-1/glue/aws4_request, SignedHeaders=.*host.*, Signature=\\p{XDigit}{64}");
  }

  @Test
  void verifyTriesTheStorageOfATable() {
    assertThat(verify())
        .noneMatch(step -> step.startsWith("FAILED"))
        .last()
        .asString()
        .contains("SKIPPED Storage", "none was found");
    appender();
    assertThat(verify()).last().asString().contains("SUCCESSFUL", "sales.orders can be read");
    lake.s3.refuse(request -> true, 403, "AccessDenied");
    assertThat(verify()).first().asString().contains("FAILED Storage", "denied access");
  }

  @ParameterizedTest
  @CsvSource({
    "oauth2-client-secret, wrong-secret, Client Secret",
    "warehouse-location, s3://lake, no such warehouse",
    "rest-authentication, NONE, Authentication Strategy",
    "catalog-uri, URI/iceberg, Authorization Server URI",
    "oauth2-server-uri, URI/v1/config, gave no token"
  })
  void verifyNamesAMistakeAndNoSecret(String property, String value, String words) {
    List<String> steps = verify(property, value.replace("URI", lake.properties.get("catalog-uri")));
    assertThat(steps.get(0)).contains("FAILED", words).doesNotContain("-secret");
  }

  @Test
  void verifyNamesAWrongPathAndAMissingPermission() {
    String uri = lake.properties.get("catalog-uri");
    assertThat(verify("catalog-uri", uri.toUpperCase(Locale.ROOT) + "/v1/"))
        .first()
        .asString()
        .startsWith("SUCCESSFUL Catalog");
    assertThat(verify("catalog-uri", uri + "/api", "rest-authentication", "NONE").get(0))
        .contains("Check Catalog URI");
    lake.rest.around =
        (request, proper) ->
            request.path().endsWith("/namespaces")
                ? Reply.error(403, "ForbiddenException", "No")
                : proper.get();
    assertThat(verify().get(0)).contains("FAILED Namespaces", "denied access");
  }

  @ParameterizedTest
  @CsvSource({
    "catalog-uri, thrift://host:9083, is not an address",
    "token, x, set Bearer Token",
    "s3.endpoint, x, on the Storage Service",
    "rest.client.max-retries, 0, whole number",
    "rest-authentication, SIGV4, from the Storage Service"
  })
  void validationNamesAMistake(String property, String value, String words) {
    Map<String, String> properties = changed(property, value);
    properties.remove("storage-service");
    assertThat(services.problems(new RestCatalogService(), properties)).contains(words);
  }

  @Test
  void onlyARestCatalogHandsOutKeys() {
    RestWarehouse.enableStorage(services.runner());
    assertThat(
            services
                .verify(
                    new HadoopCatalogService(),
                    Map.of("warehouse-path", folder.toString(), "storage-service", "s3"))
                .get(0))
        .contains("FAILED", "only a RestCatalogService");
  }

  @Test
  void certificateIsTrustedOnlyThroughTheSslContextService() throws Exception {
    SSLContext tls = selfSigned();
    HttpsServer https =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    https.setHttpsConfigurator(new HttpsConfigurator(tls));
    lake.close();
    lake = RestWarehouse.start(folder, https);
    lake.properties.put("catalog-uri", "https://127.0.0.1:" + lake.rest.port());
    Runners.enable(
        services.runner(),
        "tls",
        StandIn.of(SSLContextService.class, "createContext", () -> tls),
        Map.of());

    assertThat(verify("ssl-context-service", "tls"))
        .first()
        .asString()
        .startsWith("SUCCESSFUL Catalog");
    assertThat(verify("rest-authentication", "NONE").get(0))
        .contains("FAILED", "SSL Context Service");
    assertThat(verify().get(0)).contains("FAILED", "SSL Context Service");
    assertThat(
            verify(
                    "ssl-context-service",
                    "tls",
                    "catalog-uri",
                    "https://localhost:" + lake.rest.port())
                .get(0))
        .contains("FAILED", "must name its host");
  }

  private SSLContext selfSigned() throws Exception {
    Path store = folder.resolve("keys.p12");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                store.toString()));
    command.addAll(
        List.of(
            "-genkeypair -keyalg EC -dname CN=catalog -ext san=ip:127.0.0.1 -storepass password"
                .split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = "password".toCharArray();
    return SSLContexts.custom()
        .loadKeyMaterial(store, password, password)
        .loadTrustMaterial(store, password)
        .build();
  }
}
