package io.icefloe.nifi.io;

import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.PropertyUtil;

/**
 * An input file that tells a damaged file, which is a permanent fault, from a storage outage, which
 * may pass.
 *
 * <p>It checks the file's length against the one that the table lists, and remembers whether a call
 * to the storage failed. If none did, a failure to read must come from the content, and no retry
 * can cure it. Not thread-safe.
 */
public final class CheckedFile implements InputFile {
  /** For a file whose length nothing records. */
  public static final long UNKNOWN_LENGTH = -1;

  /**
   * The table property that turns the length check off. Some writers list wrong lengths, as Iceberg
   * did for Parquet files before 0.11.
   */
  private static final String CHECK_LENGTHS = "nifi.check-file-lengths";

  /** Up to this length, one request for all of a file is quicker than several for its parts. */
  private static final long SMALL = 1 << 20;

  private final long listedLength;
  private InputFile file;
  private @Nullable Exception storageFailure;

  public CheckedFile(FileIO io, String location, long listedLength) {
    this.file = io.newInputFile(location);
    this.listedLength = listedLength;
  }

  /** A file that one of the table's manifests or manifest lists gives a length for. */
  public static CheckedFile listedIn(Table table, String location, long listedLength) {
    boolean checked = PropertyUtil.propertyAsBoolean(table.properties(), CHECK_LENGTHS, true);
    return new CheckedFile(table.io(), location, checked ? listedLength : UNKNOWN_LENGTH);
  }

  /** Whether the failure means that a file exists but is damaged. */
  public static boolean isDamage(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream().anyMatch(Damage.class::isInstance);
  }

  /**
   * Returns the fault for a damaged file. {@code evidence} follows the location in the message, as
   * in "is cut short".
   */
  public static Fault damaged(String location, String evidence) {
    return damaged(location, evidence, null);
  }

  private static Fault damaged(String location, String evidence, @Nullable Throwable cause) {
    return Fault.permanent(
        ErrorCode.DAMAGED,
        String.format(
            "%s %s. Restore that file, or roll the table back to before it was added, with"
                + " MaintainIceberg.",
            location, evidence),
        new Damage(cause));
  }

  public Fault damaged(String evidence) {
    return damaged(location(), evidence, null);
  }

  /**
   * Turns an exception from reading the file into a fault that blames the storage, the heap or the
   * file's content. Faults and cancellations pass through.
   */
  public RuntimeException explain(Throwable thrown) {
    if (!(thrown instanceof Fault || thrown instanceof CancellationException)) {
      // A file that was opened by its listed length fails in odd ways if its real length is
      // another.
      try {
        getLength();
      } catch (RuntimeException e) {
        return Fault.of(isDamage(e) ? e : new IOException("Could not read " + location(), e));
      }
    }
    if (storageFailure != null) {
      return Fault.of(new IOException("Could not read " + location(), storageFailure));
    }
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof Fault || cause instanceof CancellationException) {
        return (RuntimeException) cause;
      }
      if (cause instanceof LinkageError) {
        return Fault.of(cause);
      }
      if (cause instanceof OutOfMemoryError) {
        return Fault.permanent(
            ErrorCode.TOO_LARGE,
            location()
                + " needs more memory to read than NiFi has left. Raise its heap; if the file is"
                + " small, it is damaged and must be restored.",
            cause);
      }
    }
    boolean checksum =
        StringUtils.containsIgnoreCase(Throwables.getRootCause(thrown).getMessage(), "checksum");
    return damaged(
        location(),
        checksum ? "cannot be decoded, as a part of it fails its checksum" : "cannot be decoded",
        thrown);
  }

  /** All of the content, for a file that is small enough to hold. */
  public byte[] readAll() {
    try (InputStream in = newStream()) {
      byte[] content = ByteStreams.toByteArray(in);
      requireListedLength(content.length);
      return content;
    } catch (IOException e) {
      throw explain(e);
    }
  }

  /** Whether a file is small, and on storage where each request takes time. */
  public static boolean isWorthFetching(String location, long listedLength) {
    return listedLength > 0
        && listedLength <= SMALL
        && location.contains("://")
        && !location.startsWith("file:");
  }

  /**
   * Reads the file into memory if that {@link #isWorthFetching is worth it}. One whose length is
   * not the listed one is left to the reader, which reports it.
   */
  public void fetch() {
    if (file instanceof InMemoryFile || !isWorthFetching(location(), listedLength)) {
      return;
    }
    try (InputStream in = newStream()) {
      byte[] content = ByteStreams.toByteArray(ByteStreams.limit(in, listedLength + 1));
      if (content.length == listedLength) {
        file = new InMemoryFile(location(), content);
      }
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  /** The file's real length, which must be the listed one. */
  @Override
  public long getLength() {
    return requireListedLength(inStorage(file::getLength));
  }

  /**
   * The listed length, which saves a request to the storage. It suits a format that ends with a
   * footer and a magic number: a wrong length makes that read fail, and {@link #explain} then finds
   * out why.
   */
  public long listedLength() {
    return listedLength > 0 ? listedLength : getLength();
  }

  @Override
  public SeekableInputStream newStream() {
    return new WatchedStream(inStorage(file::newStream));
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public boolean exists() {
    return file.exists();
  }

  private long requireListedLength(long length) {
    if (listedLength > 0 && length != listedLength) {
      throw damaged(
          String.format(
              "%s: it has %d bytes, where the table lists %d (if its writer listed it wrongly, set the table property %s to false)",
              length < listedLength ? "is cut short" : "has been changed",
              length,
              listedLength,
              CHECK_LENGTHS));
    }
    return length;
  }

  private <T> T inStorage(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      storageFailure = e;
      throw e;
    }
  }

  /** Marks a fault as damage, and keeps the decoder's own exception for the log. */
  private static final class Damage extends Exception {
    private static final long serialVersionUID = 1L;

    Damage(@Nullable Throwable cause) {
      super("The file is damaged", cause);
    }
  }

  private final class WatchedStream extends SeekableInputStream {
    private final SeekableInputStream in;

    WatchedStream(SeekableInputStream in) {
      this.in = in;
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      try {
        in.seek(position);
      } catch (IOException | RuntimeException e) {
        note(e);
        throw e;
      }
    }

    /** The inherited method would read the bytes that it skips. */
    @Override
    public long skip(long count) throws IOException {
      seek(getPos() + count);
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        return in.read(into, offset, length);
      } catch (IOException | RuntimeException e) {
        note(e);
        throw e;
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }

    /**
     * Records a failure of the storage. Reads outside the file do not count, because they come from
     * a damaged offset or length in the content.
     */
    private void note(Exception e) {
      if (!(e instanceof EOFException
          || e instanceof IndexOutOfBoundsException
          || e instanceof IllegalArgumentException)) {
        storageFailure = e;
      }
    }
  }
}
