package io.icefloe.nifi.catalog.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * As much of S3 as it takes to fail on demand, with one bucket. It checks no signature; the
 * sandbox's tests use a real server.
 */
public final class FakeS3 implements AutoCloseable {
  public static final String BUCKET = "s3://lake/";

  public final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();
  public final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
  final AtomicLong bytesSent = new AtomicLong();

  /** Each download breaks after this many bytes. */
  volatile int cutAfter = Integer.MAX_VALUE;

  /** These requests are carried out, and then their connection is dropped. */
  public volatile Predicate<HttpExchange> loseReply = request -> false;

  /** A listing gives the other objects a time long ago. */
  private final Set<String> young = ConcurrentHashMap.newKeySet();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private volatile Refusal refusal = new Refusal(request -> false, 0, "");

  private record Refusal(Predicate<HttpExchange> when, int status, String code) {}

  public FakeS3() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  /** The properties of a storage service for this server, which tries each request once. */
  public Map<String, String> properties() {
    return new HashMap<>(
        Map.of(
            "s3-endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
            "s3-path-style-access", "true",
            "s3-access-key-id", "the-id",
            "s3-secret-access-key", "the-secret",
            "s3.retry.num-retries", "0"));
  }

  public void refuse(Predicate<HttpExchange> when, int status, String code) {
    refusal = new Refusal(when, status, code);
  }

  public void recover() {
    refuse(request -> false, 0, "");
  }

  public void put(String key, byte[] content) {
    young.add(key);
    objects.put(key, content);
  }

  /** Makes every object look old. */
  public void age() {
    young.clear();
  }

  private void serve(HttpExchange request) throws IOException {
    requests.add(request);
    String body = new String(request.getRequestBody().readAllBytes(), ISO_8859_1);
    String path = request.getRequestURI().getPath();
    String key = StringUtils.substringAfter(path, "/lake/");
    String method = request.getRequestMethod();
    Refusal now = refusal;
    if (now.when.test(request)) {
      error(request, now.status, now.code);
    } else if (body.startsWith("Action=AssumeRole")) {
      reply(
          request,
          200,
          """
          <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role-id</AccessKeyId>
          <SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
          <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>""");
    } else if (path.equals("/")) {
      reply(request, 200, "<Result><Buckets><Bucket><Name>lake</Name></Bucket></Buckets></Result>");
    } else if (method.equals("PUT")) {
      put(
          key,
          body.replaceAll("(\r\n)?\\p{XDigit}+;chunk-signature=\\w+\r\n(\r\n\\z)?", "")
              .getBytes(ISO_8859_1));
      reply(request, 200, "");
    } else if (method.equals("DELETE")) {
      objects.remove(key);
      reply(request, 204, "");
    } else if (method.equals("POST")) {
      Pattern.compile("<Key>(.*?)</Key>")
          .matcher(body)
          .results()
          .forEach(name -> objects.remove(name.group(1)));
      reply(request, 200, "<DeleteResult/>");
    } else if (key.isEmpty()) {
      list(request);
    } else if (objects.containsKey(key)) {
      download(request, objects.get(key));
    } else {
      error(request, 404, "NoSuchKey");
    }
  }

  private void list(HttpExchange request) throws IOException {
    String prefix =
        StringUtils.substringBefore(
            StringUtils.substringAfter(request.getRequestURI().getQuery(), "prefix="), "&");
    StringBuilder xml = new StringBuilder("<ListBucketResult>");
    objects
        .subMap(prefix, prefix + Character.MAX_VALUE)
        .forEach(
            (key, content) ->
                xml.append(
                    "<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified></Contents>"
                        .formatted(
                            key,
                            content.length,
                            young.contains(key) ? Instant.now() : "2024-03-01T00:00:00Z")));
    reply(request, 200, xml + "</ListBucketResult>");
  }

  private void download(HttpExchange request, byte[] content) throws IOException {
    if (request.getRequestMethod().equals("HEAD")) {
      request.getResponseHeaders().set("Content-Length", "" + content.length);
      reply(request, 200, "");
      return;
    }
    int from =
        Integer.parseInt(
            StringUtils.substringBetween(request.getRequestHeaders().getFirst("Range"), "=", "-"));
    if (from >= content.length) {
      error(request, 416, "InvalidRange");
      return;
    }
    request.getResponseHeaders().set("Connection", "close");
    request.sendResponseHeaders(206, content.length - from);
    OutputStream out = request.getResponseBody();
    int end = from + Math.min(cutAfter, content.length - from);
    for (int at = from; at < end; at += 8192) {
      out.write(content, at, Math.min(8192, end - at));
      bytesSent.addAndGet(Math.min(8192, end - at));
    }
    out.flush();
    // If bytes are still due, this throws, and the server drops the connection.
    out.close();
  }

  private void error(HttpExchange request, int status, String code) throws IOException {
    boolean bare = request.getRequestMethod().equals("HEAD");
    reply(
        request,
        status,
        bare ? "" : "<Error><Code>%s</Code><Message>Refused</Message></Error>".formatted(code));
  }

  private void reply(HttpExchange request, int status, String body) throws IOException {
    if (loseReply.test(request)) {
      request.close();
      return;
    }
    byte[] bytes = body.getBytes(UTF_8);
    // A connection that is kept would make each reply wait for a delayed acknowledgement.
    request.getResponseHeaders().set("Connection", "close");
    request.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    if (bytes.length > 0) {
      request.getResponseBody().write(bytes);
    }
    request.close();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
