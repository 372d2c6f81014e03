package io.icefloe.nifi.catalog.glue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/**
 * As much of Glue as it takes to fail on demand, with the database sales and one table. The
 * sandbox's tests use moto.
 */
final class FakeGlue implements AutoCloseable {
  /** How the server answers a request. A status of 0 drops the connection. */
  record Reply(int status, String body) {
    static Reply error(int status, String code) {
      return new Reply(status, "{\"__type\":\"%s\",\"message\":\"Refused\"}".formatted(code));
    }
  }

  /**
   * Stands between an action, such as UpdateTable, and its proper reply, which the supplier makes.
   */
  volatile BiFunction<String, Supplier<Reply>, Reply> around = (action, proper) -> proper.get();

  volatile ObjectNode table;
  private final HttpServer server;

  FakeGlue() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      JsonNode request = new ObjectMapper().readTree(exchange.getRequestBody().readAllBytes());
      String action =
          StringUtils.substringAfter(exchange.getRequestHeaders().getFirst("X-Amz-Target"), ".");
      Reply reply = around.apply(action, () -> answer(action, request));
      if (reply.status != 0) {
        exchange.getResponseHeaders().set("Connection", "close");
        exchange.sendResponseHeaders(reply.status, 0);
        exchange.getResponseBody().write(reply.body.getBytes(UTF_8));
      }
    }
  }

  private Reply answer(String action, JsonNode request) {
    return switch (action) {
      case "GetDatabases" -> new Reply(200, "{\"DatabaseList\":[{\"Name\":\"sales\"}]}");
      case "GetDatabase" -> new Reply(200, "{\"Database\":{\"Name\":\"sales\"}}");
      case "GetTables" -> new Reply(200, "{}");
      case "GetTable" ->
          table == null
              ? Reply.error(400, "EntityNotFoundException")
              : new Reply(200, "{\"Table\":" + table + "}");
      default -> store(request);
    };
  }

  private Reply store(JsonNode request) {
    int version = table == null ? 0 : table.get("VersionId").asInt();
    if (request.has("VersionId") && request.get("VersionId").asInt() != version) {
      return Reply.error(400, "ConcurrentModificationException");
    }
    table = request.get("TableInput").<ObjectNode>deepCopy().put("VersionId", "" + (version + 1));
    return new Reply(200, "{}");
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
