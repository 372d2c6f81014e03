package io.icefloe.nifi.scan.read.avro;

import io.icefloe.nifi.io.AvroBlock;
import io.icefloe.nifi.io.AvroContainer;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.RowCursor;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.IOException;
import java.io.InputStream;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;

/**
 * Reads an Avro file block by block, and requires each block to hold exactly the number of records
 * that its header states. {@link FileRows} says why Iceberg's reader is not used.
 */
public final class AvroCursor implements RowCursor {
  private final FileRows read;
  private final InputStream in;
  private final AvroContainer file;
  private final AvroReaders.Reader rows;
  private @Nullable AvroBlock block;
  private long nextPosition;
  private long blockEnd;

  private AvroCursor(FileRows read, InputStream in, long length) throws IOException {
    this.read = read;
    this.in = in;
    this.file = new AvroContainer(in, length);
    this.rows =
        new AvroReaders(read.columns())
            .record(
                null,
                read.schema().asStruct(),
                IcebergLibrary.INSTANCE.parseAvroSchema(file.schemaJson()));
    // A block belongs to the byte range in which the sync marker before it begins.
    while (file.nextSyncPosition() < read.start() && file.skipBlock()) {
      nextPosition += file.blockRecords();
    }
    this.blockEnd = nextPosition;
  }

  public static RowCursor open(FileRows read) throws IOException {
    long length = read.file().getLength();
    InputStream in = read.file().newStream();
    try {
      return new AvroCursor(read, in, length);
    } catch (IOException | RuntimeException | Error e) {
      in.close();
      throw e;
    }
  }

  @Override
  public @Nullable Record next() throws IOException {
    while (block == null || nextPosition == blockEnd) {
      if (block != null && !block.isAtEnd()) {
        throw new IOException("A block holds more than its records");
      }
      if (file.nextSyncPosition() >= read.end()) {
        return null;
      }
      block = file.nextBlock();
      if (block == null) {
        read.requireRows(nextPosition);
        return null;
      }
      blockEnd += file.blockRecords();
    }
    nextPosition++;
    return (Record) rows.read(block);
  }

  @Override
  public long position() {
    return nextPosition - 1;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
