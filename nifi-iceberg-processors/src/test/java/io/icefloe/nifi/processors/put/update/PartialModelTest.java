package io.icefloe.nifi.processors.put.update;

import static io.icefloe.nifi.processors.put.update.PartialFlows.text;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random partial changes give the rows that applying them one by one to a map gives. */
class PartialModelTest {
  private static final int KEYS = 8;
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "note", Types.StringType.get()),
          optional(4, "version", Types.LongType.get()));

  /** Each key's region, note and version. */
  private final Map<Integer, Object[]> model = new HashMap<>();

  private Random random;
  private boolean sequenced;
  private int clock;

  @ParameterizedTest
  @CsvSource({
    "1,1,AUTO,true,false", "2,2,AUTO,true,true", "3,2,EQUALITY_DELETES,false,false",
    "4,2,EQUALITY_DELETES,false,true", "5,2,REWRITE,true,true", "6,2,POSITION_DELETES,true,false"
  })
  void tableEqualsTheModel(
      int seed,
      int version,
      String strategy,
      boolean byRegion,
      boolean bySequence,
      @TempDir Path folder) {
    random = new Random(seed);
    sequenced = bySequence;
    PutFlow flow =
        PartialFlows.partial(folder).set("change-format", "DEBEZIUM", "upsert-strategy", strategy);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(SCHEMA);
    flow.warehouse.create(
        "orders",
        SCHEMA,
        (byRegion ? spec.identity("region") : spec.bucket("id", 2)).build(),
        Map.of("format-version", "" + version));
    if (sequenced) {
      flow.set("sequence-column", "version");
    }
    if (seed % 2 == 0) {
      PartialFlows.builtIn(flow, "JSON");
    }
    for (int round = 0; round < 8; round++) {
      List<String> events = new ArrayList<>();
      while (events.size() < 18) {
        change(events);
      }
      // The FlowFiles may part the two halves of a key change.
      List<List<String>> parts = Lists.partition(events, 2 + random.nextInt(6));
      boolean staged = random.nextBoolean();
      flow.set("batch-by", staged ? "FRAGMENTS" : "QUEUE");
      for (int i = 0; i < parts.size(); i++) {
        int index = staged ? parts.size() - 1 - i : i;
        flow.fragment(
            "g" + round, index, parts.size(), text(parts.get(index).toArray(String[]::new)));
      }
      flow.run();

      assertThat(flow.errors()).isEmpty();
      assertThat(flow.rows())
          .as("after %s", events)
          .containsExactlyInAnyOrderElementsOf(
              model.entrySet().stream()
                  .map(
                      row ->
                          "%d,%s,%s,%s"
                              .formatted(
                                  row.getKey(),
                                  row.getValue()[0],
                                  row.getValue()[1],
                                  row.getValue()[2]))
                  .toList());
    }
  }

  private void change(List<String> events) {
    int key = random.nextInt(KEYS);
    int other = random.nextInt(KEYS);
    int kind = random.nextInt(10);
    Object[] old = model.get(key);
    String source = "{'source':{'lsn':" + ++clock + "},";
    String delete = source + "'op':'d','before':{'id':" + key + "}}";
    if (kind == 0) {
      model.remove(key);
      events.add(delete);
    } else if (kind < 4 && old != null && !model.containsKey(other)) {
      events.add(delete);
      events.add(source + "'op':'c','after':" + update(other, model.remove(key), clock) + "}");
    } else if (kind < 6 && old != null) {
      events.add(
          source
              + "'op':'u','before':{'id':"
              + key
              + "},'after':"
              + update(other, model.remove(key), clock)
              + "}");
    } else if (kind == 6 && old != null && sequenced) {
      events.add(source + "'op':'u','after':" + update(key, old, 0) + "}");
      model.put(key, old);
    } else {
      events.add(source + "'op':'u','after':" + update(key, old, clock) + "}");
    }
  }

  /** Changes some columns of a row in the model, and returns the record that says so. */
  private String update(int key, Object[] old, int version) {
    Object[] row = old == null ? new Object[3] : old.clone();
    row[2] = version;
    StringBuilder json = new StringBuilder("{'id':" + key + ",'version':" + version);
    for (int column = 0; column < 2; column++) {
      String name = ",'" + SCHEMA.columns().get(column + 1).name() + "':";
      int kind = random.nextInt(8);
      if (kind == 0) {
        row[column] = null;
        json.append(name).append("null");
      } else if (kind < 3) {
        row[column] = "v" + (column == 0 ? clock % 3 : clock);
        json.append(name).append("'" + row[column] + "'");
      } else if (kind < 5) {
        json.append(name).append("'__debezium_unavailable_value'");
      }
    }
    model.put(key, row);
    return json + "}";
  }
}
