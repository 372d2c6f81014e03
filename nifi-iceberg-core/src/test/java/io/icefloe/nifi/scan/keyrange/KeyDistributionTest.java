package io.icefloe.nifi.scan.keyrange;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.scan.plan.ListedFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class KeyDistributionTest {
  private static final SplitKey LONG = key(Types.LongType.get());
  private static final SplitKey TEXT = key(Types.StringType.get());

  @Test
  void dividesNumberedTextByItsDigits() {
    var files = List.of(file("id-0000", "id-1999", 2000));

    assertThat(new KeyDistribution(TEXT, files).boundaries(4))
        .containsExactly("id-0500", "id-1000", "id-1500");
  }

  @Test
  void dividesTheWholeRangeOfLongs() {
    var files = List.of(file(Long.MIN_VALUE, Long.MAX_VALUE, 1));

    assertThat((Long) new KeyDistribution(LONG, files).boundaries(2).get(0))
        .isBetween(-10_000L, 10_000L);
  }

  @Test
  void makesNoMoreRangesThanThereAreKeys() {
    assertThat(new KeyDistribution(LONG, List.of(file(5L, 5L, 1000))).boundaries(8)).isEmpty();
    assertThat(new KeyDistribution(LONG, List.of(file(5L, 7L, 1000))).boundaries(8))
        .containsExactly(6L, 7L);
  }

  @Test
  void boundariesOfAnyTextRiseSurviveUtf8AndIgnoreTheOrderOfFiles() {
    int[] alphabet = " 0zZ-é订\uD7FF\uE000\uFFFD😀".codePoints().toArray();
    Random random = new Random(3);
    for (int round = 0; round < 300; round++) {
      List<ListedFile> files = new ArrayList<>();
      for (int i = random.nextInt(8); i >= 0; i--) {
        String one = text(random, alphabet);
        String other = text(random, alphabet);
        files.add(file(TEXT.min(one, other), TEXT.max(one, other), random.nextInt(1000)));
      }
      int ranges = 1 + random.nextInt(20);

      List<Object> boundaries = new KeyDistribution(TEXT, files).boundaries(ranges);

      assertThat(boundaries)
          .hasSizeLessThan(ranges)
          .doesNotHaveDuplicates()
          .isSortedAccordingTo(TEXT);
      assertThat(boundaries).allMatch(text -> UTF_8.newEncoder().canEncode((String) text));
      Collections.shuffle(files, random);
      assertThat(new KeyDistribution(TEXT, files).boundaries(ranges)).isEqualTo(boundaries);
    }
  }

  private static String text(Random random, int[] alphabet) {
    int[] characters =
        random
            .ints(random.nextInt(random.nextBoolean() ? 3 : 60), 0, alphabet.length)
            .map(i -> alphabet[i])
            .toArray();
    return new String(characters, 0, characters.length);
  }

  private static ListedFile file(Object lower, Object upper, long rows) {
    return new ListedFile(null, rows, KeyBounds.between(lower, upper));
  }

  private static SplitKey key(Type type) {
    return SplitKey.of(new Schema(optional(1, "k", type)), "k");
  }
}
