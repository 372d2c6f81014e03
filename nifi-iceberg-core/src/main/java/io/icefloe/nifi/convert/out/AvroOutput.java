package io.icefloe.nifi.convert.out;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.ContentFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.data.Record;

/** Writes the data blocks of one Avro container file. {@link AvroFormat} writes its header. */
public final class AvroOutput implements RowOutput {
  private static final int BLOCK_SIZE = 64 << 10;

  private final AvroFormat format;
  private final OutputStream out;
  private final byte[] marker;
  private final AvroBuffer block = new AvroBuffer();
  private final AvroBuffer blockHeader = new AvroBuffer();
  private int rows;

  AvroOutput(AvroFormat format, OutputStream out, byte[] marker) {
    this.format = format;
    this.out = out;
    this.marker = marker;
  }

  @Override
  public void write(Record row) {
    format.encode(row, block);
    endRow();
  }

  /** Writes a row that encodes itself, as {@link #write(Record)} would have. */
  public void write(EncodedRow row) {
    row.writeTo(block);
    endRow();
  }

  private void endRow() {
    rows++;
    if (block.size() >= BLOCK_SIZE) {
      endBlock();
    }
  }

  private void endBlock() {
    blockHeader.writeLong(rows);
    blockHeader.writeLong(block.size());
    block.append(marker, 0, marker.length);
    try {
      out.write(blockHeader.array(), 0, blockHeader.size());
      out.write(block.array(), 0, block.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    blockHeader.clear();
    block.clear();
    rows = 0;
  }

  @Override
  public String mimeType() {
    return ContentFormat.AVRO.mimeType();
  }

  @Override
  public Map<String, String> finish() {
    if (rows > 0) {
      endBlock();
    }
    return ImmutableMap.of();
  }

  @Override
  public void close() {}
}
