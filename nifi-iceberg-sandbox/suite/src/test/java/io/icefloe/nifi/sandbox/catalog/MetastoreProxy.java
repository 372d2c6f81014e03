package io.icefloe.nifi.sandbox.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.net.ServerSocketFactory;
import org.apache.commons.io.IOUtils;

/** Stands in front of a metastore on loopback, and loses the request or reply of a chosen call. */
final class MetastoreProxy implements AutoCloseable {
  static final String ALTER = "alter_table_with_environment_context";

  private final int target;
  private final ServerSocket server;
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final Map<String, BooleanSupplier> onRequest = new ConcurrentHashMap<>();
  private final Map<String, BooleanSupplier> onReply = new ConcurrentHashMap<>();
  private final AtomicInteger alters = new AtomicInteger();
  private volatile String lastAlter = "";
  private volatile boolean down;

  MetastoreProxy(Metastore metastore) {
    this(metastore, ServerSocketFactory.getDefault());
  }

  MetastoreProxy(Metastore metastore, ServerSocketFactory sockets) {
    target = metastore.port();
    try {
      server = sockets.createServerSocket(0, 0, InetAddress.getByName(Loopback.HOST));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    background(this::accept);
  }

  String uri() {
    return "thrift://" + Loopback.HOST + ":" + server.getLocalPort();
  }

  /** The next such call never reaches the metastore. */
  void loseRequest(String method) {
    onRequest.put(method, () -> false);
  }

  /** The next such call is carried out, but its caller sees only a broken connection. */
  void loseReply(String method) {
    beforeReply(method, () -> false);
  }

  /** Runs once the next such call is carried out; the reply goes on if it returns true. */
  void beforeReply(String method, BooleanSupplier action) {
    onReply.put(method, action);
  }

  /** Breaks every connection, now and until {@link #up}. */
  void down() {
    down = true;
    clients.forEach(IOUtils::closeQuietly);
  }

  void up() {
    down = false;
  }

  int connections() {
    return clients.size();
  }

  int alters() {
    return alters.get();
  }

  /** The bytes of the last request to alter a table, as text. */
  String lastAlter() {
    return lastAlter;
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = server.accept();
      if (down) {
        client.close();
        continue;
      }
      Socket metastore = new Socket(Loopback.HOST, target);
      clients.add(client);
      background(() -> relay(client, metastore, onRequest));
      background(() -> relay(metastore, client, onReply));
    }
  }

  private void relay(Socket from, Socket to, Map<String, BooleanSupplier> rules)
      throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      String method = "";
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        // A Thrift message starts with 0x8001, its type, and the length and name of the method.
        boolean starts = length > 8 && buffer[0] == (byte) 0x80 && buffer[1] == 1;
        if (starts) {
          method = new String(buffer, 8, buffer[7], ISO_8859_1);
          BooleanSupplier rule = rules.remove(method);
          if (rule != null && !rule.getAsBoolean()) {
            return;
          }
        }
        if (rules == onRequest && method.equals(ALTER)) {
          alters.addAndGet(starts ? 1 : 0);
          lastAlter = (starts ? "" : lastAlter) + new String(buffer, 0, length, ISO_8859_1);
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    } finally {
      clients.remove(from);
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void background(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // A closed socket is how each of these threads ends.
              }
            },
            "metastore-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    down();
    IOUtils.closeQuietly(server);
  }
}
