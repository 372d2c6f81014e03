package io.icefloe.nifi.sandbox.catalog;

/** The servers that these tests share. Each starts at its first use and ends with the JVM. */
final class Clusters {
  private static HadoopCluster plain;
  private static Kms kms;

  private Clusters() {}

  static synchronized Kms kms() {
    if (kms == null) {
      kms = new Kms();
    }
    return kms;
  }

  /** Without Kerberos, and with the key server. */
  static synchronized HadoopCluster plain() {
    if (plain == null) {
      plain = HadoopCluster.plain(kms());
    }
    return plain;
  }
}
