package io.icefloe.nifi.processors.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.PutIceberg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.util.MockComponentLog;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;

class LongRetryTest {
  @Test
  void warningTurnsIntoAnErrorAfterFiveMinutesAndBackAfterASuccess() {
    AtomicLong nanos = new AtomicLong();
    Backoff backoff =
        new Backoff(
            new Ticker() {
              @Override
              public long read() {
                return nanos.get();
              }
            });
    MockComponentLog log = new MockComponentLog("id", this);
    ProcessSession session =
        TestRunners.newTestRunner(PutIceberg.class).getProcessSessionFactory().createSession();
    Consumer<String> fail =
        table -> {
          backoff.failed(table);
          new FaultRouter(log, PutIceberg.FAILURE, backoff)
              .route(session, null, table, Fault.temporary("the metastore is down."));
          nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        };

    Collections.nCopies(5, "a").forEach(fail);
    fail.accept("b");
    assertThat(log.getWarnMessages()).hasSize(6);
    assertThat(log.getErrorMessages()).isEmpty();

    fail.accept("a");
    backoff.succeeded("a");
    fail.accept("a");
    assertThat(log.getWarnMessages()).hasSize(7);
    assertThat(Arrays.toString(Iterables.getOnlyElement(log.getErrorMessages()).getArgs()))
        .contains("a: the metastore is down.", "failing for 6 minutes");
  }

  @Test
  void manualListsEveryErrorCodeThatAFlowFileCanGet() throws IOException {
    assertThat(
            Pattern.compile("(?m)^\\| `([A-Z_]+)` \\|")
                .matcher(Files.readString(Path.of("../docs/monitoring.md")))
                .results()
                .map(row -> ErrorCode.valueOf(row.group(1))))
        .containsExactlyInAnyOrderElementsOf(EnumSet.complementOf(EnumSet.of(ErrorCode.TEMPORARY)));
  }
}
