package io.icefloe.nifi.sandbox.launcher;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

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

  public static boolean accepts(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      // Polling a free port can connect it to itself, when the system picks it as the source port.
      return socket.getLocalPort() != port;
    } catch (IOException e) {
      return false;
    }
  }
}
