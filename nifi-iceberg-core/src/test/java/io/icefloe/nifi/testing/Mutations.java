package io.icefloe.nifi.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.error.Fault;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.ArrayUtils;

/** Seeded damage for the input of a parser, and the rule that any parser must keep under it. */
public final class Mutations {
  private final Random random;

  public Mutations(long seed) {
    this.random = new Random(seed);
  }

  /** A copy with one bit flipped, a few bytes overwritten or removed, or its end cut off. */
  public byte[] of(byte[] sound) {
    byte[] copy = sound.clone();
    int at = random.nextInt(copy.length);
    int end = Math.min(copy.length, at + 1 + random.nextInt(4));
    switch (random.nextInt(8)) {
      case 0 -> copy = Arrays.copyOf(copy, at);
      case 1 ->
          copy =
              ArrayUtils.addAll(
                  Arrays.copyOf(copy, at), Arrays.copyOfRange(copy, end, copy.length));
      case 2 -> Arrays.fill(copy, at, end, (byte) (random.nextBoolean() ? 0 : -1));
      default -> copy[at] ^= (byte) (1 << random.nextInt(8));
    }
    return copy;
  }

  /**
   * Runs a parser, which must either give a result or fail for good with a message of our own.
   *
   * @return the result, or nothing if it failed
   */
  public static <T> Optional<T> resultOrClearFailure(Callable<T> parser) {
    try {
      return Optional.of(parser.call());
    } catch (Exception thrown) {
      Fault fault = Fault.of(thrown);
      if (fault.isTemporary() || fault.isUnexpected()) {
        throw new AssertionError("Not a clear, permanent failure: " + fault.getMessage(), thrown);
      }
      assertClear(fault.getMessage());
      return Optional.empty();
    }
  }

  public static void assertClear(String message) {
    assertThat(message)
        .doesNotContainPattern(
            "\\wException\\b|\\b(java|org|com|io)\\.\\w+\\.\\w+\\.|internal error");
  }
}
