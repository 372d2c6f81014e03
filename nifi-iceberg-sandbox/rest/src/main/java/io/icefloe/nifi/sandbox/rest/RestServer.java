package io.icefloe.nifi.sandbox.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/**
 * A REST catalog with one warehouse, whose list of tables is in memory. It takes bearer tokens,
 * grants them by OAuth2, and hands out S3 keys.
 */
public final class RestServer implements AutoCloseable {
  public static final String WAREHOUSE = "lake";
  public static final String CLIENT_ID = "sandbox-client";
  public static final String CLIENT_SECRET = "sandbox-client-secret";
  public static final String TOKEN = "sandbox-token";

  private static final ObjectMapper JSON = mapper();

  /** One request, read to its end. */
  public record Request(
      String method, String path, Map<String, String> query, Headers headers, String body) {
    <T> T body(Class<T> type) throws IOException {
      return JSON.readValue(body, type);
    }

    public boolean isCommit() {
      return method.equals("POST") && path.contains("/tables/");
    }
  }

  /** One reply. */
  public record Reply(int status, String body) {
    /** Stands for a connection that is dropped. */
    public static final Reply NONE = new Reply(0, "");

    public static Reply error(int status, String type, String message) {
      return new Reply(
          status,
          ErrorResponseParser.toJson(
              ErrorResponse.builder()
                  .responseCode(status)
                  .withType(type)
                  .withMessage(message)
                  .build()));
    }
  }

  /** The tokens that are accepted now. */
  public final Set<String> tokens = ConcurrentHashMap.newKeySet();

  /** Stands between each request and its proper reply, which the supplier makes. */
  public volatile BiFunction<Request, Supplier<Reply>, Reply> around =
      (request, proper) -> proper.get();

  /** The S3 settings for each table's client, by the prefix of the locations that they are for. */
  public volatile Supplier<Map<String, Map<String, String>>> vended = Map::of;

  public volatile int tokenSeconds = 3600;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer http;
  private final JdbcCatalog catalog;

  /** Starts to serve on {@code http}, which must be bound. New tables go under {@code location}. */
  public RestServer(HttpServer http, FileIO io, String location) {
    this.http = http;
    catalog = new JdbcCatalog(properties -> io, null, true);
    catalog.initialize(
        "sandbox",
        Map.of(
            "uri",
            "jdbc:h2:mem:" + UUID.randomUUID(),
            "warehouse",
            location,
            "jdbc.schema-version",
            "V1"));
    tokens.add(TOKEN);
    http.createContext("/", this::serve);
    http.setExecutor(threads);
    http.start();
  }

  private static ObjectMapper mapper() {
    ObjectMapper mapper =
        new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    RESTSerializers.registerAll(mapper);
    return mapper;
  }

  public int port() {
    return http.getAddress().getPort();
  }

  /** The catalog behind the server, for another writer and for judging. */
  public JdbcCatalog catalog() {
    return catalog;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String query = exchange.getRequestURI().getRawQuery();
      Request request =
          new Request(
              exchange.getRequestMethod(),
              exchange.getRequestURI().getRawPath(),
              query == null ? Map.of() : RESTUtil.decodeFormData(query),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      Reply reply = around.apply(request, () -> answer(request));
      if (!reply.equals(Reply.NONE)) {
        byte[] body = reply.body.getBytes(UTF_8);
        // A connection that is kept would make each reply wait for a delayed acknowledgement.
        exchange.getResponseHeaders().set("Connection", "close");
        exchange.sendResponseHeaders(reply.status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Reply answer(Request request) {
    if (!request.path.startsWith("/v1/")) {
      return new Reply(404, "<html>Not Found</html>");
    }
    if (request.path.equals("/v1/oauth/tokens")) {
      return grant(RESTUtil.decodeFormData(request.body));
    }
    // Some servers quote the token that they refuse.
    String token = String.valueOf(request.headers.getFirst("Authorization")).replace("Bearer ", "");
    if (!tokens.contains(token)) {
      return Reply.error(401, "NotAuthorizedException", "The token " + token + " is not valid");
    }
    try {
      RESTResponse response =
          request.path.equals("/v1/config") ? config(request) : new Routes(catalog).answer(request);
      if (response instanceof LoadTableResponse table
          && request.headers.containsKey("X-Iceberg-Access-Delegation")) {
        response = withKeys(table);
      }
      return response == null
          ? new Reply(204, "")
          : new Reply(200, JSON.writeValueAsString(response));
    } catch (IOException | RuntimeException e) {
      return Reply.error(
          Routes.status(e), e.getClass().getSimpleName(), String.valueOf(e.getMessage()));
    }
  }

  private Reply grant(Map<String, String> form) {
    if (!CLIENT_ID.equals(form.get("client_id"))
        || !CLIENT_SECRET.equals(form.get("client_secret"))) {
      return new Reply(
          401,
          "{\"error\":\"invalid_client\",\"error_description\":\"No client has %s\"}"
              .formatted(form.get("client_secret")));
    }
    String token = "granted-" + UUID.randomUUID();
    tokens.add(token);
    return new Reply(
        200,
        "{\"access_token\":\"%s\",\"token_type\":\"Bearer\",\"expires_in\":%d}"
            .formatted(token, tokenSeconds));
  }

  private static ConfigResponse config(Request request) {
    String warehouse = request.query.getOrDefault("warehouse", WAREHOUSE);
    if (!warehouse.equals(WAREHOUSE)) {
      throw new NoSuchWarehouseException("There is no warehouse %s", warehouse);
    }
    return ConfigResponse.builder().withOverride("prefix", Routes.PREFIX).build();
  }

  private LoadTableResponse withKeys(LoadTableResponse table) {
    LoadTableResponse.Builder reply =
        LoadTableResponse.builder().withTableMetadata(table.tableMetadata());
    vended
        .get()
        .forEach(
            (prefix, config) ->
                reply.addCredential(
                    ImmutableCredential.builder().prefix(prefix).config(config).build()));
    return reply.build();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
    catalog.close();
  }
}
