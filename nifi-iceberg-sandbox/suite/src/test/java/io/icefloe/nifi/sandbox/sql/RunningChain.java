package io.icefloe.nifi.sandbox.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Port;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.nifi.Bulletin;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A {@link Chain} in NiFi, with tables of its own. Its first run begins at once. */
final class RunningChain implements AutoCloseable {
  private final Servers servers;
  private final Chain chain;
  private final Canvas canvas;
  private final Map<Target, Watch> watches = new LinkedHashMap<>();
  private final Processor first;
  private final Group group;
  private int runs = 1;

  RunningChain(Servers servers, Chain chain) throws IOException, SQLException {
    this.servers = servers;
    this.chain = chain;
    Flow flow = new Flow(chain.name());
    canvas =
        new Canvas(
            flow,
            servers.connections(flow, ""),
            servers.sandbox().metastore().catalogService(flow),
            flow.service("Reader", Kind.AVRO_READER),
            flow.service("Writer", Kind.AVRO_WRITER),
            servers.orders().fill(),
            servers.table(Orders.UUID_AS_TEXT, List.of()));
    updateCopy();
    List<Processor> puts = new ArrayList<>();
    for (Target target : chain.targets()) {
      puts.add(put(target, Cell.at(2 * puts.size(), chain.steps().size() + 1)));
    }
    first = chain.inBatchGroup() ? addInBatchGroup(puts) : add(puts);
    first.every("1 day");
    group = servers.start(flow);
  }

  Group group() {
    return group;
  }

  /** Changes the source, and begins the next run. */
  void runAgain() throws IOException, SQLException {
    canvas.orders().change();
    updateCopy();
    runs++;
    group.runOnce(first.name());
  }

  /** Waits until each PutIceberg has routed all FlowFiles of the run. */
  Map<Target, Outcome> finish() throws SQLException {
    int expected = runs * chain.flowFiles();
    Map<Target, Outcome> outcomes = new LinkedHashMap<>();
    for (Target target : chain.targets()) {
      servers
          .sandbox()
          .nifi()
          .await(
              target.name() + " has routed " + expected + " FlowFiles of " + chain.name(),
              () -> {
                requireNoErrorInSteps();
                return group.queued(target.name()) >= expected;
              });
      assertThat(group.queued(target.name())).as("FlowFiles routed").isEqualTo(expected);
      outcomes.put(target, watches.get(target).sinceLastRun(canvas.orders().rows()));
    }
    return outcomes;
  }

  @Override
  public void close() {
    group.stop();
  }

  private void requireNoErrorInSteps() {
    assertThat(group.bulletins())
        .filteredOn(b -> chain.targets().stream().noneMatch(t -> t.name().equals(b.source())))
        .noneMatch(Bulletin::isError);
  }

  private void updateCopy() throws IOException, SQLException {
    if (chain.steps().stream().anyMatch(step -> step.kind() == Kind.SCAN_ICEBERG)) {
      canvas.copy().replace(canvas.orders().rowsWithUuidAsText());
    }
  }

  private Processor put(Target target, Cell cell) throws IOException {
    // One old row has a key that the source has too, and one has not.
    IcebergTable table = servers.table(Orders.SCHEMA, List.of(oldRow(1), oldRow(99)));
    watches.put(target, new Watch(target.name(), table));
    Flow flow = canvas.flow();
    Processor put =
        Sandbox.onTable(
            flow, target.name(), Kind.PUT_ICEBERG, canvas.catalog(), table.name(), cell);
    target.properties().forEach(put::set);
    flow.collect(put, "success", cell.mirrored().beside());
    flow.collect(put, "staged", cell.mirrored().beside());
    return put;
  }

  private static List<Object> oldRow(long id) {
    return Arrays.asList(Arrays.copyOf(new Object[] {id, "old"}, Orders.SCHEMA.columns().size()));
  }

  private Processor add(List<Processor> puts) {
    List<Processor> steps = addSteps(canvas);
    forEachOutput(output -> puts.forEach(put -> canvas.flow().connect(last(steps), output, put)));
    return steps.get(0);
  }

  private Processor addInBatchGroup(List<Processor> puts) {
    Processor trigger = Step.trigger().addTo(canvas, Cell.at(0, 0));
    Flow child = canvas.flow().batchGroup("Extract", Cell.at(0, 1));
    Port in = child.inputPort("trigger", Cell.at(0, 0));
    Port out = child.outputPort("rows", Cell.at(0, chain.steps().size() + 1));
    List<Processor> steps = addSteps(canvas.inside(child));
    canvas.flow().connect(trigger, "success", in);
    child.connect(in, steps.get(0));
    // The whole run waits in front of the port. Behind it, a queue shorter than the run will do.
    forEachOutput(output -> child.connect(last(steps), output, out).backPressureAt(0));
    puts.forEach(put -> canvas.flow().connect(out, put).backPressureAt(2));
    return trigger;
  }

  private List<Processor> addSteps(Canvas on) {
    List<Processor> added = new ArrayList<>();
    List<String> outputs = List.of();
    for (Step step : chain.steps()) {
      Processor processor = step.addTo(on, Cell.at(0, added.size() + 1));
      outputs.forEach(output -> on.flow().connect(last(added), output, processor));
      if (chain.inBatchGroup() || !added.isEmpty()) {
        // A FlowFile that fails is tried again, so that it never leaves the run.
        on.flow().connect(processor.penalizeFor("1 sec"), "failure", processor);
      } else if (step.kind() == Kind.EXECUTE_SQL || step.kind() == Kind.GENERATE_TABLE_FETCH) {
        processor.terminate("failure");
      }
      outputs = step.outputs();
      added.add(processor);
    }
    return added;
  }

  private void forEachOutput(Consumer<String> action) {
    last(chain.steps()).outputs().forEach(action);
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }

  /** Remembers a PutIceberg's table and queues as the previous run left them. */
  private final class Watch {
    private final String put;
    private final IcebergTable table;
    private List<List<Object>> rows;
    private int snapshots;
    private int successes;
    private List<Map<String, String>> failures = List.of();

    Watch(String put, IcebergTable table) {
      this.put = put;
      this.table = table;
      rows = table.rows();
      snapshots = table.snapshots();
    }

    Outcome sinceLastRun(List<List<Object>> source) {
      List<Map<String, String>> failed =
          group.queued(put, "failure") == 0 ? List.of() : group.flowFiles(put, "failure");
      Outcome outcome =
          new Outcome(
              source,
              rows,
              table.rows(),
              table.snapshots() - snapshots,
              group.queued(put, "success") - successes,
              failed.stream().filter(flowFile -> !failures.contains(flowFile)).toList(),
              group.bulletins().stream()
                  .filter(bulletin -> bulletin.source().equals(put) && !bulletin.isError())
                  .map(Bulletin::message)
                  .toList());
      rows = outcome.after();
      snapshots += outcome.commits();
      successes += outcome.successes();
      failures = failed;
      return outcome;
    }
  }
}
