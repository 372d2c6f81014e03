package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.processors.put.Way;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Breaks each request of a write in turn, to the catalog or to the store. */
class RestFaultsTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({
    "APPEND, FRAGMENTS",
    "OVERWRITE_TABLE, QUEUE",
    "OVERWRITE_FILTER, QUEUE",
    "EQUALITY_DELETES, QUEUE",
    "POSITION_DELETES, FRAGMENTS",
    "REWRITE, QUEUE"
  })
  void faultAtAnyRequestLosesAndDoublesNothing(Way way, String batchBy) {
    PutFlow flow =
        new PutFlow(lake).set(way.properties).set("batch-by", batchBy, "file-format", "AVRO");
    sweep(flow, way, false);
    sweep(flow, way, true);
  }

  @Test
  void lostReplyToAnyRequestOfAnAppendLosesAndDoublesNothing() {
    sweep(new PutFlow(lake).set("batch-by", "QUEUE"), Way.APPEND, false);
  }

  /**
   * Each request in turn is carried out and loses its reply. In an outage, all later ones are
   * refused too.
   */
  private void sweep(PutFlow flow, Way way, boolean outage) {
    int step = 0;
    for (boolean reached = true; reached; step++) {
      String at = way + " at request " + step + (outage ? ", then an outage" : "");
      lake.catalog().dropTable(Orders.NAME, false);
      lake.s3.objects.clear();
      flow.create(FLAT, 2);
      flow.seed("1,eu,old", "2,us,old");
      flow.fragment(at, 0, 2, json("1,eu,new"));
      flow.fragment(at, 1, 2, json("3,eu,new"));

      AtomicInteger before = breakAt(step, outage);
      flow.run();
      reached = before.get() < 0;
      assertThat(flow.errors()).as(at).isEmpty();
      assertThat(Set.copyOf(flow.rows()))
          .as(at)
          .isIn(Set.of("1,eu,old", "2,us,old"), Set.copyOf(way.rows));

      lake.mend();
      flow.run();
      flow.runner.assertQueueEmpty();
      assertThat(flow.errors()).as(at).isEmpty();
      assertThat(flow.rows()).as(at).containsExactlyInAnyOrderElementsOf(way.rows);
      assertThat(flow.snapshots()).as(at).hasSize(2);
    }
    assertThat(step).isGreaterThan(8);
  }

  /** The result counts down, and is negative once the step has been reached. */
  private AtomicInteger breakAt(int step, boolean outage) {
    AtomicInteger before = new AtomicInteger(step);
    Set<HttpExchange> unanswered = ConcurrentHashMap.newKeySet();
    lake.s3.loseReply = unanswered::contains;
    lake.s3.refuse(
        request -> {
          int turn = before.getAndDecrement();
          if (turn == 0) {
            unanswered.add(request);
          }
          return turn < 0 && outage;
        },
        503,
        "SlowDown");
    lake.rest.around =
        (request, proper) -> {
          int turn = before.getAndDecrement();
          if (turn < 0 && outage) {
            return Reply.NONE;
          }
          Reply reply = proper.get();
          return turn == 0 ? Reply.NONE : reply;
        };
    return before;
  }
}
