package io.icefloe.nifi.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PageCodecsTest {
  private static final byte[] FRAME = Zstd.compress("abc".getBytes(UTF_8));

  private final CompressionCodecFactory codecs = new PageCodecs(new PlainParquetConfiguration());

  @AfterEach
  void release() {
    codecs.release();
  }

  @Test
  void readsAPageOfSeveralFramesFromSeveralBuffers() throws IOException {
    byte[] page = Bytes.concat(FRAME, FRAME);
    BytesInput parts =
        BytesInput.from(ByteBuffer.wrap(page, 0, 5), ByteBuffer.wrap(page, 5, page.length - 5));

    assertThat(text(parts, 6)).isEqualTo("abcabc");
  }

  /** Some writers store no frame for a page of nulls. */
  @Test
  void readsAnEmptyPageWithOrWithoutAFrame() throws IOException {
    assertThat(text(BytesInput.empty(), 0)).isEmpty();
    assertThat(text(BytesInput.from(Zstd.compress(new byte[0])), 0)).isEmpty();
  }

  @Test
  void refusesAPageThatIsCutShortOrSmallerThanItsHeaderSays() {
    BytesInput cut = BytesInput.from(Arrays.copyOf(FRAME, FRAME.length - 1));

    assertThatThrownBy(() -> text(cut, 3)).hasMessageContaining("size is incorrect");
    assertThatThrownBy(() -> text(BytesInput.from(FRAME), 4)).hasMessageContaining("3 of its 4");
  }

  private String text(BytesInput page, int size) throws IOException {
    BytesInput plain = codecs.getDecompressor(CompressionCodecName.ZSTD).decompress(page, size);
    return new String(plain.toInputStream().readAllBytes(), UTF_8);
  }
}
