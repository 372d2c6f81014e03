package io.icefloe.nifi.sandbox.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.icefloe.nifi.sandbox.RestLake;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.launcher.Wait;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Kills the real NiFi while it writes, as often as {@code -Dkills} says. With {@code -Drest}, the
 * tables are behind a REST catalog and on S3.
 */
@Tag("full")
@Tag(Nar.EACH)
class CrashIT {
  private static final int KILLS = Integer.getInteger("kills", 5);
  private static final int COMMITS = Round.FILES / CrashFlows.FLOWFILES_PER_COMMIT;
  private static final String REPLAYS = "kills after which NiFi replayed committed input";

  private final Random random = new Random(Long.getLong("seed", 1));
  private final Multiset<String> tally = TreeMultiset.create();
  private Sandbox sandbox;
  private Catalog catalog;
  private CommitWatch watch;
  private CrashFlows flows;

  @BeforeEach
  void start() throws IOException, TException {
    Path folder = Scratch.folder("crash");
    boolean rest = Boolean.getBoolean("rest");
    sandbox =
        rest
            ? Sandbox.start(
                folder,
                Platform.DEFAULT.withNars(Nar.LATEST),
                ZoneId.systemDefault(),
                new RestLake(folder))
            : Sandbox.start(folder, Platform.DEFAULT);
    catalog = sandbox.lake().catalog();
    sandbox.lake().createNamespace(Namespace.of(Round.NAMESPACE));
    watch =
        rest
            ? table ->
                ((HasTableOperations) catalog.loadTable(table))
                    .operations()
                    .current()
                    .metadataFileLocation()
            : new MetastoreWatch(sandbox.metastore());
    flows = new CrashFlows(sandbox);
  }

  @AfterEach
  void stop() {
    tally.entrySet().forEach(e -> System.out.printf("%4d %s%n", e.getCount(), e.getElement()));
    watch.close();
    sandbox.close();
  }

  @Test
  void noRowIsLostOrDoubled() throws IOException, TException {
    List<List<Object>> oldCopy = List.of();
    for (int number = 1; number <= KILLS; number++) {
      Round round = new Round(number, random);
      createTables(round);
      flows.queue(round);
      killWhileWriting(round);
      inspectWhileDown(round, oldCopy);
      restartAndFinish(round);
      check(round);
      oldCopy = round.appended();
      tally.add("kills survived with every row once");
      System.out.println("After kill " + number + ": " + tally);
    }
    assertThat(tally).contains("kills before the append had finished");
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();
  }

  /** The upsert's table takes turns at the layouts that call for different strategies. */
  private void createTables(Round round) {
    PartitionSpec byRegion = PartitionSpec.builderFor(Round.SCHEMA).identity("region").build();
    catalog.createTable(round.table("append"), Round.SCHEMA, byRegion);
    Round.REGIONS.forEach(region -> catalog.createTable(round.routedTo(region), Round.SCHEMA));
    catalog.createTable(
        round.table("upsert"),
        Round.SCHEMA,
        round.number() % 3 == 0 ? PartitionSpec.unpartitioned() : byRegion,
        Map.of("format-version", round.number() % 3 == 1 ? "1" : "2"));
  }

  /**
   * Four kills in five come the moment that a table has a commit, which NiFi has not yet recorded
   * and so will replay. The fifth comes at any time.
   */
  private void killWhileWriting(Round round) throws TException {
    int nextCopy = watch.version(CrashFlows.COPY) + 1;
    int commit = 1 + random.nextInt(COMMITS / 2);
    flows.group().start();
    switch (round.number() % 5) {
      case 1 -> watch.awaitVersion(round.table("append"), commit);
      case 2 -> watch.awaitVersion(round.table("upsert"), commit);
      case 3 -> watch.awaitVersion(CrashFlows.COPY, nextCopy);
      case 4 -> watch.awaitVersion(round.routedTo("north"), commit);
      default -> Wait.pause(Duration.ofMillis(random.nextInt(1500)));
    }
    sandbox.nifi().kill();
  }

  private void inspectWhileDown(Round round, List<List<Object>> oldCopy) throws TException {
    Table copy = catalog.loadTable(CrashFlows.COPY);
    boolean replaced = Iterables.size(copy.snapshots()) == round.number();
    Rows.requireSame("The copy", replaced ? round.appended() : oldCopy, Rows.of(copy));
    count("kills before the overwrite had committed", !replaced);
    count(
        "kills before the append had finished",
        Tables.snapshots(catalog, round.table("append")) < COMMITS);
    count(
        "kills before the upsert had finished",
        Tables.snapshots(catalog, round.table("upsert")) < COMMITS);
    count(
        "kills between the routed tables' commits of one batch",
        Round.REGIONS.stream()
                .map(region -> Tables.snapshots(catalog, round.routedTo(region)))
                .distinct()
                .count()
            > 1);
    count("kills that left a lock in the metastore", watch.holdsLock());
  }

  private void restartAndFinish(Round round) {
    sandbox.nifi().launch().awaitReady();
    // NiFi saves that a processor was started half a second later, which a kill can forestall.
    flows.group().enable().start();
    flows
        .group()
        .await(
            "the flows have finished",
            () ->
                flows.group().isDrained()
                    && Tables.snapshots(catalog, CrashFlows.COPY) >= round.number());
    List<JsonNode> counters = sandbox.nifi().rest().get("/counters").findValues("name");
    count(REPLAYS, counters.stream().anyMatch(name -> name.asText().equals("Replays skipped")));
  }

  private void check(Round round) {
    Rows.requireSame("The append", round.appended(), rows(round.table("append")));
    Rows.requireSame("The upsert", round.upserted(), rows(round.table("upsert")));
    Rows.requireSame("The copy", round.appended(), rows(CrashFlows.COPY));
    for (String region : Round.REGIONS) {
      Rows.requireSame(
          "The rows routed to " + region,
          round.appended().stream().filter(row -> row.contains(region)).toList(),
          rows(round.routedTo(region)));
    }
    assertThat(Tables.snapshots(catalog, CrashFlows.COPY))
        .as("overwrites")
        .isEqualTo(round.number());
  }

  private void count(String what, boolean happened) {
    tally.add(what, happened ? 1 : 0);
  }

  private List<List<Object>> rows(TableIdentifier name) {
    return Rows.of(catalog.loadTable(name));
  }
}
