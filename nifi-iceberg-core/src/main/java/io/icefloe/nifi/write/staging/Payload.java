package io.icefloe.nifi.write.staging;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.io.CheckedFile;
import java.io.IOException;
import javax.annotation.Nullable;
import org.apache.iceberg.io.FileIO;

/** The file that holds a staged fragment's rows, or lists the data files that do. */
public final class Payload {
  final String path;
  final long length;

  /** The CRC-32 of the file; null in a record of version 1. */
  final @Nullable Long checksum;

  /** The partition spec of the data files, or null if the payload holds an upsert's changes. */
  final @Nullable Integer specId;

  /** Whether the changes are those of a partial update. */
  final boolean partial;

  Payload(
      String path,
      long length,
      @Nullable Long checksum,
      @Nullable Integer specId,
      boolean partial) {
    this.partial = partial;
    this.checksum = checksum;
    this.path = path;
    this.length = length;
    this.specId = specId;
  }

  public long length() {
    return length;
  }

  CheckedFile open(FileIO io) {
    return new CheckedFile(io, path, length);
  }

  /** Reads the file through, and throws unless it is as it was written. */
  void verify(FileIO io) {
    CheckedFile file = open(io);
    try (HashingInputStream in = new HashingInputStream(Hashing.crc32(), file.newStream())) {
      if (ByteStreams.exhaust(in) != length) {
        throw file.damaged("is cut short, or has been changed");
      }
      if (checksum != null && in.hash().padToLong() != checksum) {
        throw file.damaged("fails its checksum");
      }
    } catch (IOException e) {
      throw file.explain(e);
    }
  }
}
