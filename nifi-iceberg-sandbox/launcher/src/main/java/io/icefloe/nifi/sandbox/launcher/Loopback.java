package io.icefloe.nifi.sandbox.launcher;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Collections;

/** Ports on the one address that sandbox servers bind to. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private Loopback() {}

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Fails unless this is the only interface that is up, for a server that binds them all. */
  public static void requireOnlyInterface() throws SocketException {
    for (NetworkInterface other : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (other.isUp() && !other.isLoopback()) {
        throw new IllegalStateException(
            "The network interface "
                + other.getName()
                + " is up, and this server would listen on it without a login."
                + " Run it in a network namespace that has only loopback.");
      }
    }
  }

  public static boolean accepts(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      // Polling a free port can connect it to itself, when the system picks it as the source port.
      return socket.getLocalPort() != port;
    } catch (IOException e) {
      return false;
    }
  }
}
