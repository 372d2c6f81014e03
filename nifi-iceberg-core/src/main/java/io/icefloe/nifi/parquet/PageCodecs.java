package io.icefloe.nifi.parquet;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * The decompressors of one file. Zstd pages are decompressed in one call with a shared context,
 * because parquet-java opens a new zstd stream, with its buffers, for every page.
 */
@SuppressWarnings("deprecation")
final class PageCodecs extends CodecFactory {
  PageCodecs(ParquetConfiguration conf) {
    super(conf, 0);
  }

  @Override
  protected BytesDecompressor createDecompressor(CompressionCodecName codec) {
    return codec == CompressionCodecName.ZSTD
        ? new WholePageZstd()
        : super.createDecompressor(codec);
  }

  private static final class WholePageZstd extends BytesDecompressor {
    private final ZstdDecompressCtx context = new ZstdDecompressCtx();

    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      ByteBuffer packed = page.toByteBuffer();
      byte[] plain = new byte[size];
      int from = packed.arrayOffset() + packed.position();
      int length =
          context.decompressByteArray(plain, 0, size, packed.array(), from, packed.remaining());
      if (length != size) {
        throw new IOException("A page holds " + length + " of its " + size + " bytes");
      }
      return BytesInput.from(plain);
    }

    @Override
    public void decompress(ByteBuffer page, int packedSize, ByteBuffer into, int size) {
      throw new UnsupportedOperationException("Pages are read onto the heap");
    }

    @Override
    public void release() {
      context.close();
    }
  }
}
