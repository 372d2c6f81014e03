package io.icefloe.nifi.filter.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTextTest {
  private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1709222400000",
        " 2024-02-29T16:00:00Z ",
        "2024-02-29t16:00:00.000z",
        "2024-03-01T00:00:00+08:00",
        "2024-03-01 00:00:00 +0800",
        "2024-03-01T00:00+08",
        "2024-02-29T17:00+01:00[Europe/Oslo]",
        "2024-03-01 00:00",
        "2024-03-01",
        "20240301",
        "20240301000000",
        "2024/3/1",
        "2024-02-29 17:00 Europe/Oslo",
        "2024-02-29T17:00[Europe/Oslo]"
      })
  void readsTimesAsPeopleWriteThem(String text) {
    assertThat(TimeText.epochMillis(text, SHANGHAI)).isEqualTo(1_709_222_400_000L);
  }

  @ParameterizedTest
  @ValueSource(longs = {32_503_680_000_000L, 253_402_300_799_999L, Long.MAX_VALUE})
  void readsMillisecondsOfTheFarFuture(long millis) {
    assertThat(TimeText.epochMillis(Long.toString(millis), SHANGHAI)).isEqualTo(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"yesterday", "2024-02-30", "03/01/2024", "20241301", "1709222400000000", ""})
  void refusesWhatIsNotATime(String text) {
    assertThatThrownBy(() -> TimeText.epochMillis(text, SHANGHAI))
        .isInstanceOf(Fault.class)
        .hasMessageContaining("\"" + text + "\" is not a time");
  }
}
