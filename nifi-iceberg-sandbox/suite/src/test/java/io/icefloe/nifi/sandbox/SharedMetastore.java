package io.icefloe.nifi.sandbox;

/**
 * One metastore for all tests of a run, since it is slow to start. Each test class keeps to a
 * namespace of its own, and one that kills the metastore starts it again.
 */
public final class SharedMetastore {
  private static Metastore metastore;

  private SharedMetastore() {}

  public static synchronized Metastore get() {
    if (metastore == null) {
      metastore = new Metastore(Scratch.folder("metastore")).start();
    }
    return metastore;
  }
}
