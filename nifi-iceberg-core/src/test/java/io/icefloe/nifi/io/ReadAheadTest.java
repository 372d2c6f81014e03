package io.icefloe.nifi.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ReadAheadTest {
  private final List<Integer> files = IntStream.range(0, 24).boxed().toList();

  @Test
  @Timeout(60)
  void readsOverlapAndResultsKeepTheirOrder() {
    // The first read ends only when another has begun, so reading in turn would never finish.
    CountDownLatch firstTwo = new CountDownLatch(2);

    assertThat(
            ImmutableList.copyOf(
                ReadAhead.of(
                    files,
                    file -> 0,
                    file -> {
                      firstTwo.countDown();
                      Uninterruptibles.awaitUninterruptibly(firstTwo);
                      return file;
                    })))
        .isEqualTo(files);
  }

  @Test
  void failureComesInItsTurn() {
    Fault damage = Fault.permanent(ErrorCode.BAD_SETTING, "damaged");
    List<Integer> read = new ArrayList<>();

    assertThatThrownBy(
            () ->
                ReadAhead.of(
                        files,
                        file -> 0,
                        file -> {
                          if (file == 3) {
                            throw damage;
                          }
                          return file;
                        })
                    .forEach(read::add))
        .isSameAs(damage);
    assertThat(read).containsExactly(0, 1, 2);
  }

  @Test
  void largeFilesAreReadOnlyWhenTheirTurnIsNear() {
    AtomicInteger begun = new AtomicInteger();
    for (int file :
        ReadAhead.of(
            files,
            each -> 8 << 20,
            each -> {
              begun.incrementAndGet();
              return each;
            })) {
      assertThat(begun).hasValueLessThanOrEqualTo(file + 2);
    }
    assertThat(begun).hasValue(files.size());
  }
}
