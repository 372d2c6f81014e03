package io.icefloe.nifi.catalog.s3;

import com.google.common.base.Preconditions;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An object to read. A download that is cut short goes on where it stopped, or else fails. */
final class S3Input implements InputFile {
  /** How often in a row a download may break without giving a byte. */
  private static final int MOST_RESUMES = 3;

  private static final int RANGE_NOT_SATISFIABLE = 416;

  private final InputFile file;

  S3Input(InputFile file) {
    this.file = file;
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public long getLength() {
    return explained(file::getLength);
  }

  @Override
  public boolean exists() {
    return explained(file::exists);
  }

  /**
   * Runs a call that sends a HEAD request. The reply to one has no body, so an expired token looks
   * like a refused key, and a missing bucket like a missing file. A GET tells them apart.
   */
  private <T> T explained(Supplier<T> head) {
    try {
      return head.get();
    } catch (S3Exception bare) {
      if (bare.statusCode() < 500) {
        try (InputStream in = newStream()) {
          in.read();
        } catch (IOException e) {
          bare.addSuppressed(e);
        } catch (NotFoundException missing) {
          // If the HEAD request was refused, this is no answer to it.
          throw bare.statusCode() == 404 ? missing : bare;
        }
      }
      throw bare;
    }
  }

  @Override
  public SeekableInputStream newStream() {
    return new Download();
  }

  private final class Download extends SeekableInputStream {
    private @Nullable SeekableInputStream in;
    private long position;

    /** Where the object is known to have ended, so that no request need ask again. */
    private long end = Long.MAX_VALUE;

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long next) {
      Preconditions.checkArgument(next >= 0, "The position %s is negative", next);
      position = next;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (length == 0) {
        return 0;
      }
      int count = position >= end ? -1 : resuming(into, offset, length);
      if (count < 0) {
        end = Math.min(end, position);
        // Iceberg 1.1.0's stream loses its place when it meets the end.
        close();
      } else {
        position += count;
      }
      return count;
    }

    private int resuming(byte[] into, int offset, int length) throws IOException {
      for (int resumes = 0; ; resumes++) {
        try {
          if (in == null) {
            in = file.newStream();
          }
          in.seek(position);
          return in.read(into, offset, length);
        } catch (S3Exception e) {
          // The store has no bytes from that position, as in an empty object.
          if (e.statusCode() == RANGE_NOT_SATISFIABLE) {
            return -1;
          }
          throw e;
        } catch (IOException e) {
          close();
          if (resumes == MOST_RESUMES || Thread.currentThread().isInterrupted()) {
            throw e;
          }
        }
      }
    }

    /** What was read is right however its connection ends. */
    @Override
    public void close() {
      IOUtils.closeQuietly(in);
      in = null;
    }
  }
}
