package io.icefloe.nifi.scan.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  @Test
  void idleTimeBuysOnlyAShortBurstAndTakersQueueUp() {
    Throttle throttle = new Throttle(1000);
    long later = System.nanoTime() + Duration.ofHours(1).toNanos();

    assertThat(throttle.take(100, later)).isZero();
    assertThat(Duration.ofNanos(throttle.take(500, later))).hasMillis(500);
    assertThat(Duration.ofNanos(throttle.take(500, later))).hasMillis(1000);
  }

  @Test
  void amountsThatCostLessThanANanosecondAddUp() {
    Throttle throttle = new Throttle(4e9);
    long later = System.nanoTime() + Duration.ofHours(1).toNanos();
    long first = throttle.take(0, later);

    for (int i = 0; i < 400; i++) {
      throttle.take(1, later);
    }

    assertThat(throttle.take(0, later) - first).isEqualTo(100);
  }
}
