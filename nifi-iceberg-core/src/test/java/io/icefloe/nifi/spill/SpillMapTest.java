package io.icefloe.nifi.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpillMapTest {
  @ParameterizedTest
  @CsvSource({"1,500", "5000,500", "5000,7", "100000000,500"})
  void behavesAsAMapWhateverTheMemory(long memory, int expectedKeys) {
    Random random = new Random(1);
    Map<String, byte[]> model = new HashMap<>();
    try (SpillMap map = new SpillMap(memory, expectedKeys)) {
      for (int i = 0; i < 3000; i++) {
        String key = "k".repeat(random.nextInt(3)) + random.nextInt(150);
        assertThat(map.get(key.getBytes(UTF_8))).isEqualTo(model.get(key));
        if (random.nextBoolean()) {
          byte[] value = new byte[random.nextInt(40)];
          random.nextBytes(value);
          map.put(key.getBytes(UTF_8), value);
          model.put(key, value);
        }
      }
    }
  }
}
