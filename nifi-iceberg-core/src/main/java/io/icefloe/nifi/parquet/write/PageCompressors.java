package io.icefloe.nifi.parquet.write;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Makes the compressor that a table's properties ask for. */
final class PageCompressors {
  private static final String ZSTD_LEVEL = "parquet.compression.codec.zstd.level";
  private static final int USUAL_ZSTD_LEVEL = 3;

  private PageCompressors() {}

  static BytesInputCompressor compressor(
      OutputFile file, Map<String, String> properties, int pageSize) {
    Configuration conf =
        file instanceof HadoopOutputFile
            ? new Configuration(((HadoopOutputFile) file).getConf())
            : new Configuration(false);
    properties.forEach(conf::set);
    String level = properties.get(TableProperties.PARQUET_COMPRESSION_LEVEL);
    if (level != null) {
      conf.set("zlib.compress.level", level);
      conf.set(ZSTD_LEVEL, level);
    }
    CompressionCodecName codec = CompressionCodecName.valueOf(name(properties));
    return codec == CompressionCodecName.ZSTD
        ? new WholePageZstd(conf.getInt(ZSTD_LEVEL, USUAL_ZSTD_LEVEL))
        : new CodecFactory(conf, pageSize).getCompressor(codec);
  }

  private static String name(Map<String, String> properties) {
    return properties
        .getOrDefault(
            TableProperties.PARQUET_COMPRESSION, TableProperties.PARQUET_COMPRESSION_DEFAULT)
        .toUpperCase(Locale.ROOT);
  }

  /**
   * Compresses a page in one call, with one context for the file. parquet-java opens a zstd stream
   * for each page, which allocates megabytes however small the page is.
   */
  private static final class WholePageZstd implements BytesInputCompressor {
    private final ZstdCompressCtx context = new ZstdCompressCtx();

    WholePageZstd(int level) {
      context.setLevel(level);
    }

    @Override
    @SuppressWarnings("deprecation")
    public BytesInput compress(BytesInput page) throws IOException {
      ByteBuffer plain = page.toByteBuffer();
      byte[] packed = new byte[Math.toIntExact(Zstd.compressBound(plain.remaining()))];
      int from = plain.arrayOffset() + plain.position();
      int length =
          context.compressByteArray(
              packed, 0, packed.length, plain.array(), from, plain.remaining());
      return BytesInput.from(packed, 0, length);
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {
      context.close();
    }
  }
}
