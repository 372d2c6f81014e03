package io.icefloe.nifi.sandbox.runtimes;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.nifi.Platform;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What {@code ./runtimes java8} runs. */
class Java8IT extends PlatformChecks {
  @Override
  Platform platform(Path jdk) {
    return Platform.DEFAULT.withJava(jdk);
  }

  @Test
  void runsOnJava8() {
    assertThat(reported("javaVersion")).startsWith("1.8.");
  }
}
