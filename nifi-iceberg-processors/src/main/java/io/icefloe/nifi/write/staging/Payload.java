package io.icefloe.nifi.write.staging;

import javax.annotation.Nullable;

/** The file that holds a staged fragment's rows, or lists the data files that do. */
public final class Payload {
  final String path;
  final long length;

  /** The spec of the data files if this is a manifest; null if it holds changes. */
  final @Nullable Integer specId;

  Payload(String path, long length, @Nullable Integer specId) {
    this.path = path;
    this.length = length;
    this.specId = specId;
  }
}
