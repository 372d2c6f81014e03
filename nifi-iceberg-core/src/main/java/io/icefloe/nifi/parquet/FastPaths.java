package io.icefloe.nifi.parquet;

/**
 * The switch for the hand-written paths for Parquet, CSV and JSON, for a user who suspects them of
 * a fault.
 */
public final class FastPaths {
  /** A system property. With the value false, scans and writes take the general paths. */
  public static final String PROPERTY = "nifi.iceberg.parquet.fast-paths";

  private FastPaths() {}

  public static boolean areOn() {
    return !System.getProperty(PROPERTY, "").trim().equalsIgnoreCase("false");
  }
}
