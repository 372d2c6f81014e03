package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Functions;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.LoadPart;
import io.icefloe.nifi.processors.put.group.OverwriteGuard;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.processors.put.route.RecordSplitter;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.processors.put.route.RouteTarget;
import io.icefloe.nifi.spill.Spool;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * Writes a batch whose records the Route Field sends to many tables. The FlowFiles are split, all
 * parts are checked, and then each table gets one {@link BatchPut} of its parts. Only one table is
 * open at a time, so their number costs no memory. Each table remembers the parts that it has, so
 * after a crash or a refused commit only the missing ones are written.
 */
final class RoutedPut {
  /** A batch is written in rounds, each of which ends once its parts hold this many field names. */
  private static final int NAMES_IN_A_ROUND = 300_000;

  /** What else a part takes of the heap, counted in names. */
  private static final int NAMES_PER_PART = 10;

  private final PutSettings settings;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final TableOpener opener;
  private final ProcessSession session;
  private final FlowFileReader reader;
  private final PutRouter router;
  private final WaitingFlowFiles waiting;
  private final @Nullable GroupStart start;

  private final List<RoutedFlowFile> round = new ArrayList<>();
  private final Map<String, String> spellings = new HashMap<>();
  private long names;

  /** {@code start} is set if the batch is one FlowFile that is a whole group. */
  RoutedPut(
      PutSettings settings,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      TableOpener opener,
      ProcessSession session,
      FlowFileReader reader,
      PutRouter router,
      WaitingFlowFiles waiting,
      @Nullable GroupStart start) {
    this.settings = settings;
    this.committer = committer;
    this.guard = guard;
    this.opener = opener;
    this.session = session;
    this.reader = reader;
    this.router = router;
    this.waiting = waiting;
    this.start = start;
  }

  /** Gives every FlowFile an outcome, or throws a fault. */
  void writeAndCommit(RecordSplitter splitter, List<PendingFlowFile> flowFiles) {
    try (Spool spool = new Spool(settings.options().memory() / 4)) {
      for (PendingFlowFile whole : flowFiles) {
        List<RoutedFlowFile> split = new ArrayList<>(1);
        whole.tryStep(
            () -> {
              refuseIfSetAside(whole.flowFile());
              split.add(
                  new RoutedFlowFile(whole, splitter.split(session, whole.flowFile(), spool)));
            });
        split.forEach(this::add);
      }
      writeRound();
    } finally {
      // Parts are left only after a fault, and their bad records must not outlive it.
      round.forEach(flowFile -> flowFile.parts.forEach(reader::discardReading));
    }
  }

  private void refuseIfSetAside(FlowFile flowFile) {
    if (settings.mode() == WriteMode.OVERWRITE && FlowFileOrigin.isSetAside(flowFile)) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "this FlowFile holds records that an earlier write set aside as invalid, and an overwrite with them would remove their tables' other rows. Send it to a PutIceberg whose Write Mode is Append.");
    }
  }

  /**
   * Another spelling of a name may mean the same table, whose earlier parts must be written first.
   */
  private void add(RoutedFlowFile flowFile) {
    List<RouteTarget> targets =
        Lists.transform(flowFile.parts, part -> RoutedFlowFile.part(part).target());
    if (names > NAMES_IN_A_ROUND
        || targets.stream()
            .anyMatch(
                t -> !spellings.getOrDefault(t.labelInAnyCase(), t.label()).equals(t.label()))) {
      writeRound();
    }
    targets.forEach(target -> spellings.put(target.labelInAnyCase(), target.label()));
    names += flowFile.names + (long) NAMES_PER_PART * targets.size();
    round.add(flowFile);
  }

  private void writeRound() {
    Map<String, List<PendingFlowFile>> byTable = new LinkedHashMap<>();
    Map<PendingFlowFile, RoutedFlowFile> owners = new HashMap<>();
    for (RoutedFlowFile flowFile : round) {
      for (PendingFlowFile part : flowFile.parts) {
        byTable
            .computeIfAbsent(RoutedFlowFile.part(part).target().label(), label -> new ArrayList<>())
            .add(part);
        owners.put(part, flowFile);
      }
    }
    Function<PendingFlowFile, RoutedFlowFile> owner = Functions.forMap(owners);

    checkAll(byTable.values(), owner);
    Set<RoutedFlowFile> misleading =
        round.stream().filter(RoutedFlowFile::hasMisledTheCheck).collect(toSet());
    if (!misleading.isEmpty()) {
      byTable
          .values()
          .forEach(parts -> parts.removeIf(part -> misleading.contains(owner.apply(part))));
      round.stream()
          .filter(flowFile -> !misleading.contains(flowFile))
          .forEach(RoutedFlowFile::reopen);
      checkAll(byTable.values(), owner);
    }

    Set<RoutedFlowFile> failed =
        round.stream().filter(RoutedFlowFile::hasFailed).collect(toCollection(HashSet::new));
    for (List<PendingFlowFile> parts : byTable.values()) {
      parts.removeIf(part -> failed.contains(owner.apply(part)));
      withTable(parts, (table, left) -> batchPut(table).writeAndCommit(left));
      parts.forEach(router::count);
      parts.stream().filter(part -> part.fault() != null).map(owner).forEach(failed::add);
    }

    for (RoutedFlowFile flowFile : round) {
      if (!failed.contains(flowFile)) {
        flowFile.parts.forEach(router::reportInvalid);
        router.reportInvalid(flowFile.whole);
      }
      flowFile.settle();
    }
    round.clear();
    spellings.clear();
    names = 0;
  }

  private void checkAll(
      Collection<List<PendingFlowFile>> tables, Function<PendingFlowFile, RoutedFlowFile> owner) {
    for (List<PendingFlowFile> parts : tables) {
      if (settings.mode() == WriteMode.OVERWRITE
          || parts.stream().anyMatch(PendingFlowFile::isJudgedWithOtherParts)) {
        withTable(parts, (table, left) -> check(table, left, owner));
      }
    }
    round.stream().filter(RoutedFlowFile::isDivided).forEach(this::judge);
  }

  private void check(
      Table table, List<PendingFlowFile> parts, Function<PendingFlowFile, RoutedFlowFile> owner) {
    batchPut(table).check(parts);
    if (settings.mode() == WriteMode.OVERWRITE) {
      PendingFlowFile.undecided(parts)
          .forEach(
              part ->
                  part.tryStep(
                      () -> {
                        requireGoodRecord(part.counts());
                        requireWholeLoad(
                            table, RoutedFlowFile.part(part), owner.apply(part).records);
                      }));
    }
  }

  /** Other tables' good records must not let an overwrite empty a table whose own are all bad. */
  private static void requireGoodRecord(RecordCounts counts) {
    if (counts.records() == 0) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          "all records for this table are bad, so it was not overwritten. The first is "
              + counts.firstReason()
              + ".");
    }
  }

  /**
   * The guard tells a page of a query by its number of records, so it is given the whole
   * FlowFile's.
   */
  private void requireWholeLoad(Table table, RoutePart part, long records) {
    PendingFlowFile load = new PendingFlowFile(part);
    load.setReading(new RecordCounts(records, 0, null), ImmutableList.of());
    guard.checkBeforeCommit(
        table,
        () -> LoadPart.ofBatch(ImmutableList.of(load)),
        part.counterpartsIn(waiting),
        ImmutableList.of());
  }

  /** Applies the rules that concern a FlowFile as a whole. */
  private void judge(RoutedFlowFile flowFile) {
    if (!flowFile.hasFailed()) {
      flowFile.whole.tryStep(
          () -> {
            settings.invalidLimit().check(flowFile.counts());
            if (flowFile.parts.isEmpty()) {
              opener.acceptWithoutTable(ImmutableList.of(flowFile.whole));
            }
          });
    }
  }

  /** Opens the table of the parts that have no outcome yet, and runs a step on them. */
  private void withTable(List<PendingFlowFile> all, BiConsumer<Table, List<PendingFlowFile>> step) {
    List<PendingFlowFile> parts = PendingFlowFile.undecided(all);
    if (parts.isEmpty()) {
      return;
    }
    RouteTarget target = RoutedFlowFile.part(parts.get(0)).target();
    Table table = null;
    try {
      table = opener.open(session, target.name(), target.branch(), parts);
      if (table == null) {
        opener.acceptWithoutTable(PendingFlowFile.undecided(parts));
      } else {
        step.accept(table, PendingFlowFile.undecided(parts));
      }
    } catch (RuntimeException | Error e) {
      Fault fault = Fault.of(e);
      if (fault.isTemporary()) {
        throw Fault.temporary(fault.about(target.label()), fault);
      }
      PendingFlowFile.undecided(parts).forEach(part -> part.fail(fault));
    }
    Destination destination =
        new Destination(
            target.label(), target.name(), table == null ? target.label() : table.location());
    parts.forEach(part -> part.setDestination(destination));
  }

  private BatchPut batchPut(Table table) {
    return new BatchPut(settings, committer, guard, reader, waiting, table, null, start);
  }
}
