package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.maintain.BusyMaintenance;
import io.icefloe.nifi.processors.testing.LineageModel;
import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.NamedReference;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.MockFlowFile;

/**
 * Random writes, replays, table changes and maintenance, after each of which the table must equal a
 * map. In format 3, each row must also keep its lineage.
 */
public final class TableModel {
  private static final List<String> REGIONS = List.of("eu", "us", "cn", "null");
  private static final int KEYS = 20;

  private record Sent(MockFlowFile flowFile, PutFlow flow, long snapshotId) {}

  private final Warehouse warehouse;

  private final Map<Integer, String> model = new TreeMap<>();
  private final List<String> others = new ArrayList<>();
  private final List<Sent> sent = new ArrayList<>();
  private final LineageModel lineage = new LineageModel();
  private BusyMaintenance maintenance;
  private Random random;
  private PutFlow upserts;
  private PutFlow overwrites;
  private PutFlow partials;
  private PutFlow deletes;
  private PutFlow routed;
  private StatementFlow statements;
  private String branch = "";
  private boolean keyDecidesPartition;
  private boolean hasExtra;
  private int serial;

  public TableModel(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /**
   * {@code versions} is the format version or, as in "2 then 3", the ones before and after an
   * upgrade half way.
   */
  public void play(String strategy, String format, String versions, int steps) {
    long seed = Long.getLong("seed", (strategy + format + versions + steps).hashCode());
    random = new Random(seed);
    keyDecidesPartition = strategy.equals("EQUALITY_DELETES");
    Supplier<PutFlow> byKey =
        () ->
            new PutFlow(warehouse)
                .set("write-mode", "UPSERT", "key-columns", "id")
                .set("upsert-strategy", strategy, "file-format", format);
    upserts = byKey.get().set("change-format", "FIELD");
    partials = byKey.get().set("update-columns", "PRESENT");
    deletes = byKey.get().set("write-mode", "DELETE");
    routed =
        byKey
            .get()
            .set("change-format", "FIELD", "route-field", "id")
            .set("table-name", "${iceberg.route:lt(" + KEYS + "):ifElse('orders', 'others')}");
    statements = new StatementFlow(warehouse);
    warehouse.create("others", PutFlow.ORDERS, FLAT, Map.of("format-version", "2"));
    overwrites = new PutFlow(warehouse).set("write-mode", "OVERWRITE", "file-format", format);
    // Equality deletes survive a change of spec only if they can be written without a partition.
    upserts.create(keyDecidesPartition ? FLAT : BY_REGION, versions.charAt(0) - '0');

    maintenance = new BusyMaintenance(warehouse);

    for (int step = 0; step < steps; step++) {
      if (step == steps / 2 && versions.contains("then")) {
        upserts.table().updateProperties().set("format-version", "3").commit();
      }
      String action = act();
      assertThat(upserts.rows())
          .as("seed %d, step %d: %s", seed, step, action)
          .containsExactlyInAnyOrderElementsOf(model.values());
      assertThat(Warehouse.rows(warehouse.load("others")))
          .map(OrdersFlow::spell)
          .as("the routed table, seed %d, step %d", seed, step)
          .containsExactlyInAnyOrderElementsOf(others);
      // Only an upsert of whole rows by equality deletes never reads the row that it replaces.
      boolean keepsIds =
          action.startsWith("UPDATE")
              || action.startsWith("upsert of some")
              || (action.startsWith("upsert") && !keyDecidesPartition);
      lineage.check(
          upserts.table(), keepsIds, "seed %d, step %d: %s".formatted(seed, step, action));
    }
  }

  private String act() {
    int dice = random.nextInt(24);
    if (dice < 16) {
      return oftenBesideMaintenance(this::write);
    } else if (dice < 18) {
      return throughBranch();
    } else if (dice < 21) {
      return replay();
    }
    return dice < 23 ? changeSpec() : changeSchema();
  }

  private String write() {
    return pick(List.<Supplier<String>>of(
            () -> upsert(upserts),
            () -> upsert(upserts),
            () -> upsert(routed),
            this::updateSomeColumns,
            this::deleteByKey,
            this::statement,
            this::statement,
            this::overwrite,
            this::overwrite))
        .get();
  }

  /** Write, audit, publish. */
  private String throughBranch() {
    List<String> published = List.copyOf(model.values());
    List<PutFlow> flows = List.of(upserts, overwrites, partials, deletes, routed);
    flows.forEach(flow -> flow.set("target-branch", "audit"));
    // A PutIceberg makes the branch that it needs, but a statement does not.
    boolean madeFirst = upserts.table().currentSnapshot() != null && random.nextBoolean();
    if (madeFirst) {
      statements.run("ALTER TABLE sales.orders CREATE BRANCH audit");
      branch = ".branch_audit";
    }
    String action = madeFirst ? write() : upsert(upserts);
    branch = "";
    flows.forEach(flow -> flow.runner.removeProperty("target-branch"));
    assertThat(upserts.rows())
        .as("main before %s is published", action)
        .containsExactlyInAnyOrderElementsOf(published);
    for (String table : List.of("orders", "others")) {
      if (warehouse.load(table).refs().containsKey("audit")) {
        statements.run(
            "CALL system.fast_forward('sales.%s', 'main', 'audit'); ALTER TABLE sales.%1$s DROP BRANCH audit"
                .formatted(table));
      }
    }
    return action + " on a branch";
  }

  private String oftenBesideMaintenance(Supplier<String> write) {
    return random.nextInt(3) == 0
        ? maintenance.beside(pick(BusyMaintenance.OPERATIONS), write)
        : write.get();
  }

  private String upsert(PutFlow flow) {
    List<List<String>> flowFiles = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      List<String> changes = new ArrayList<>();
      for (int size = random.nextInt(8); size > 0; size--) {
        int id = random.nextInt(KEYS);
        if (random.nextInt(4) == 0) {
          model.remove(id);
          changes.add("DELETE " + id);
        } else {
          model.put(id, row(id, pick(REGIONS)));
          changes.add(pick(List.of("INSERT ", "UPDATE ")) + model.get(id));
        }
      }
      if (flow == routed && random.nextBoolean()) {
        String other = (KEYS + serial++) + ",eu,other";
        others.add(other);
        changes.add("INSERT " + other);
      }
      flowFiles.add(changes);
    }
    return "upsert " + send(flow, asJson(flowFiles), flow != routed && random.nextBoolean());
  }

  /** Few keys, so that the records of one key often build on each other. */
  private String updateSomeColumns() {
    int first = random.nextInt(KEYS - 3);
    List<String> flowFiles = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      StringJoiner records = new StringJoiner(",", "[", "]");
      for (int size = random.nextInt(5); size > 0; size--) {
        int id = first + random.nextInt(3);
        String[] values =
            model.getOrDefault(id, id + ",null,null" + (hasExtra ? ",null" : "")).split(",");
        values[2] = "n" + serial++;
        String fields = "\"id\":%d,\"note\":\"%s\"".formatted(id, values[2]);
        if (random.nextInt(3) == 0) {
          values[1] = pick(REGIONS);
          fields += ",\"region\":" + (values[1].equals("null") ? "null" : '"' + values[1] + '"');
        }
        model.put(id, String.join(",", values));
        records.add("{" + fields + "}");
      }
      flowFiles.add(records.toString());
    }
    return "upsert of some columns " + send(partials, flowFiles, random.nextBoolean());
  }

  private String deleteByKey() {
    List<List<String>> flowFiles = List.of(new ArrayList<>(), new ArrayList<>());
    for (int id : random.ints(3, 0, KEYS).toArray()) {
      model.remove(id);
      pick(flowFiles).add(row(id, pick(REGIONS)));
    }
    return "delete " + send(deletes, asJson(flowFiles), random.nextBoolean());
  }

  /** Runs a DELETE or an UPDATE, and then replays its trigger. */
  private String statement() {
    int low = random.nextInt(KEYS);
    String from = pick(REGIONS.subList(0, 3));
    String to = pick(REGIONS);
    String note = "n" + serial++;
    boolean byRegion = random.nextBoolean();
    boolean update = random.nextBoolean();
    List<Integer> matched =
        model.keySet().stream()
            .filter(id -> byRegion ? model.get(id).contains(from) : id >= low && id <= low + 4)
            .toList();
    for (int id : matched) {
      String[] values = model.remove(id).split(",");
      values[1] = to;
      values[2] = note;
      if (update) {
        model.put(id, String.join(",", values));
      }
    }
    String script =
        (update
                ? "UPDATE sales.orders%s SET note = :note, region = %s"
                    .formatted(branch, to.equals("null") ? "NULL" : "'" + to + "'")
                : "DELETE FROM sales.orders" + branch)
            + (byRegion
                ? " WHERE region = '" + from + "'"
                : " WHERE id BETWEEN %d AND %d".formatted(low, low + 4));
    statements.run(script, "note", note);
    statements
        .out("success")
        .assertAttributeEquals(
            update ? "iceberg.updated.count" : "iceberg.deleted.count", "" + matched.size());
    statements.replay("original");
    statements.statements();
    return script;
  }

  private String overwrite() {
    int low = random.nextInt(KEYS);
    String region = pick(REGIONS.subList(0, 3));
    String scope = pick(List.of("TABLE", "FILTER", "FILTER", "PARTITIONS"));
    boolean byRegion = scope.equals("PARTITIONS") || random.nextBoolean();
    if (scope.equals("PARTITIONS") && !isOnlyPartitionedByRegion()) {
      scope = "FILTER";
    }
    String filter = byRegion ? "region = '" + region + "'" : "id >= " + low;
    boolean all = scope.equals("TABLE");
    model
        .entrySet()
        .removeIf(e -> all || (byRegion ? e.getValue().contains(region) : e.getKey() >= low));
    List<List<String>> flowFiles = List.of(new ArrayList<>(), new ArrayList<>());
    // Only keys that are free, so that the table stays a map; the last is free of the upserts.
    for (int id : List.of(low, low + 1, low + 2, KEYS + 5 + serial)) {
      if (model.putIfAbsent(id, row(id, region)) == null) {
        pick(flowFiles).add(model.get(id));
      }
    }
    overwrites.set("overwrite-scope", scope, "overwrite-filter", filter);
    return "overwrite " + scope + " " + filter + " " + send(overwrites, asJson(flowFiles), true);
  }

  private String replay() {
    // A batch is remembered only for as long as its snapshot is.
    Table table = upserts.table();
    sent.removeIf(earlier -> table.snapshot(earlier.snapshotId()) == null);
    if (sent.isEmpty()) {
      return "nothing";
    }
    Sent earlier = pick(sent);
    MockFlowFile flowFile = earlier.flowFile();
    PutFlow flow = earlier.flow();
    boolean grouped = flowFile.getAttribute("fragment.identifier") != null;
    flow.set("batch-by", grouped ? "FRAGMENTS" : "QUEUE").runner.enqueue(flowFile);
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("success", 1);
    return "replay " + flowFile.getContent();
  }

  private String changeSpec() {
    Table table = upserts.table();
    Term term =
        keyDecidesPartition || random.nextBoolean()
            ? Expressions.bucket("id", 3)
            : Expressions.ref("region");
    String transform = term instanceof NamedReference<?> ? "identity" : "bucket[3]";
    var present =
        table.spec().fields().stream().filter(f -> transform.equals("" + f.transform())).findAny();
    if (present.isPresent()) {
      table.updateSpec().removeField(present.get().name()).commit();
    } else {
      table.updateSpec().addField("part" + serial++, term).commit();
    }
    return "spec " + upserts.table().spec();
  }

  private String changeSchema() {
    if (hasExtra) {
      upserts.table().updateSchema().deleteColumn("extra").commit();
      model.replaceAll((id, row) -> row.substring(0, row.lastIndexOf(',')));
    } else {
      upserts.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
      model.replaceAll((id, row) -> row + ",null");
    }
    hasExtra = !hasExtra;
    return "schema " + upserts.table().schema();
  }

  private static List<String> asJson(List<List<String>> flowFiles) {
    return flowFiles.stream().map(rows -> json(rows.toArray(String[]::new))).toList();
  }

  private String send(PutFlow flow, List<String> flowFiles, boolean grouped) {
    flow.set("batch-by", grouped ? "FRAGMENTS" : "QUEUE");
    List<Integer> order = new ArrayList<>(IntStream.range(0, flowFiles.size()).boxed().toList());
    String group = "group" + serial++;
    if (grouped) {
      Collections.shuffle(order, random);
    }
    for (int index : order) {
      String content = flowFiles.get(index);
      if (grouped) {
        flow.fragment(group, index, order.size(), content);
      } else {
        flow.runner.enqueue(content);
      }
    }
    flow.run();
    assertThat(flow.errors()).isEmpty();
    flow.runner.assertQueueEmpty();
    // A batch without records has no snapshot to remember it by, and one for two tables names none.
    for (MockFlowFile done : flow.out("success")) {
      String snapshotId = done.getAttribute("iceberg.snapshot.id");
      if (snapshotId != null) {
        Stream.concat(Stream.of(done), flow.out("staged").stream())
            .forEach(flowFile -> sent.add(new Sent(flowFile, flow, Long.parseLong(snapshotId))));
      }
    }
    return flowFiles + (grouped ? " as a group" : "");
  }

  private boolean isOnlyPartitionedByRegion() {
    Table table = upserts.table();
    return table.specs().size() == 1 && table.spec().isPartitioned();
  }

  private String row(int id, String region) {
    return id + "," + region + ",n" + serial++ + (hasExtra ? ",x" + serial : "");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
