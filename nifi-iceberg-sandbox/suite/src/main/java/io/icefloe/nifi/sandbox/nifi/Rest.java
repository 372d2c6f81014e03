package io.icefloe.nifi.sandbox.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** JSON over HTTP to NiFi's API. An answer other than success is an exception with its text. */
public final class Rest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;

  Rest(String base) {
    this.base = base;
  }

  public JsonNode get(String path) {
    return json(send(request(path).GET()));
  }

  /** Empty while NiFi refuses the question, as it does until it is ready. */
  public Optional<JsonNode> find(String path) {
    return Optional.of(send(request(path).GET()))
        .filter(response -> response.statusCode() == 200)
        .map(Rest::json);
  }

  public JsonNode put(String path, Map<String, ?> body) {
    return submit("PUT", path, "application/json", JSON.valueToTree(body).toString());
  }

  public JsonNode post(String path, Map<String, ?> body) {
    return submit("POST", path, "application/json", JSON.valueToTree(body).toString());
  }

  JsonNode postForm(String path, Map<String, String> fields) {
    String boundary = UUID.randomUUID().toString();
    StringBuilder body = new StringBuilder();
    fields.forEach(
        (name, value) ->
            body.append(
                "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                    .formatted(boundary, name, value)));
    body.append("--").append(boundary).append("--\r\n");
    return submit("POST", path, "multipart/form-data; boundary=" + boundary, body.toString());
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(base + path)).timeout(TIMEOUT);
  }

  private JsonNode submit(String method, String path, String type, String body) {
    return json(
        send(
            request(path)
                .header("Content-Type", type)
                .method(method, BodyPublishers.ofString(body))));
  }

  private static JsonNode json(HttpResponse<String> response) {
    if (response.statusCode() >= 300) {
      throw new IllegalStateException(response + ": " + response.body());
    }
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return client.send(request.build(), BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }
}
