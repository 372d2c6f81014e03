package io.icefloe.nifi.sandbox.hdfs;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;

/** A KDC for EXAMPLE.COM. It writes a keytab for each principal, and then a file named ready. */
public final class KdcMain {
  private KdcMain() {}

  /** Takes the port, then the principals. */
  public static void main(String[] args) throws Exception {
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    settings.setProperty(MiniKdc.KDC_PORT, args[0]);
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    MiniKdc kdc = new MiniKdc(settings, new File("kdc").getAbsoluteFile());
    kdc.start();
    for (int i = 1; i < args.length; i++) {
      kdc.createPrincipal(new File(args[i].replace('/', '_') + ".keytab"), args[i]);
    }
    Files.createFile(Path.of("ready"));
    Thread.currentThread().join();
  }
}
