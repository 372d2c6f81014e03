package io.icefloe.nifi.sandbox.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** A proxy on loopback that counts the HTTP requests to one port, and can delay each. */
final class SlowLink implements AutoCloseable {
  private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");

  final AtomicInteger requests = new AtomicInteger();
  volatile Duration delay = Duration.ZERO;

  private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new ThreadFactoryBuilder().setDaemon(true).build());

  SlowLink(int port) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket client = server.accept();
            Socket store = new Socket(Loopback.HOST, port);
            threads.submit(() -> forward(client, store, true));
            threads.submit(() -> forward(store, client, false));
          }
        });
  }

  String endpoint() {
    return "http://" + Loopback.HOST + ":" + server.getLocalPort();
  }

  /** A client sends a request only after the last reply, so each starts a read of its own. */
  private long forward(Socket from, Socket to, boolean isClient) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      long total = 0;
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; total += count) {
        String start = new String(buffer, 0, Math.min(count, 24), ISO_8859_1);
        if (isClient && REQUEST.matcher(start).lookingAt()) {
          requests.incrementAndGet();
          Wait.pause(delay);
        } else if (!isClient && start.startsWith("HTTP/1.1 100 ")) {
          // Waiting for leave to send the body is a round trip too.
          Wait.pause(delay);
        }
        to.getOutputStream().write(buffer, 0, count);
      }
      return total;
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
  }
}
