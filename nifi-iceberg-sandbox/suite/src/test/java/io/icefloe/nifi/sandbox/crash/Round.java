package io.icefloe.nifi.sandbox.crash;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/** The input that is in flight during one kill, and the rows that must result from it. */
final class Round {
  static final String NAMESPACE = "crash";
  static final int FILES = 12;
  static final List<String> REGIONS = List.of("north", "south");
  static final List<String> COLUMNS = List.of("id", "region", "note");
  static final List<String> CHANGE_COLUMNS = List.of("id", "region", "note", "_change_type");
  static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "note", Types.StringType.get()));

  private static final int ROWS_PER_FILE = 100;
  private static final int UPSERT_KEYS = 400;

  private final int number;
  private final Random random;
  private final List<List<List<Object>>> appends = new ArrayList<>();
  private final List<List<List<Object>>> changes = new ArrayList<>();
  private final Map<Long, List<Object>> upserted = new HashMap<>();

  Round(int number, Random random) {
    this.number = number;
    this.random = random;
    for (int file = 0; file < FILES; file++) {
      appends.add(new ArrayList<>());
      changes.add(new ArrayList<>());
      for (int i = 0; i < ROWS_PER_FILE; i++) {
        appends.get(file).add(row((long) file * ROWS_PER_FILE + i));
        changes.get(file).add(change(random.nextInt(UPSERT_KEYS)));
      }
    }
  }

  int number() {
    return number;
  }

  /** Each round has tables of its own, so that checking the last costs no more than the first. */
  TableIdentifier table(String flow) {
    return TableIdentifier.of(NAMESPACE, flow + "_" + number);
  }

  TableIdentifier routedTo(String region) {
    return TableIdentifier.of(NAMESPACE, table("routed").name() + "_" + region);
  }

  List<List<Object>> appends(int file) {
    return appends.get(file);
  }

  List<List<Object>> changes(int file) {
    return changes.get(file);
  }

  List<List<Object>> appended() {
    return appends.stream().flatMap(List::stream).toList();
  }

  Collection<List<Object>> upserted() {
    return upserted.values();
  }

  private List<Object> row(long id) {
    return List.of(id, REGIONS.get(random.nextBoolean() ? 0 : 1), "n" + random.nextLong());
  }

  private List<Object> change(long id) {
    if (random.nextInt(5) == 0) {
      upserted.remove(id);
      return List.of(id, "", "", "DELETE");
    }
    List<Object> row = row(id);
    upserted.put(id, row);
    return List.of(id, row.get(1), row.get(2), "UPDATE");
  }
}
