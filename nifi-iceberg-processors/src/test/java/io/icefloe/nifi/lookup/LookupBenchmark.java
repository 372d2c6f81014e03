package io.icefloe.nifi.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.Warehouse;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Prints the look-up figures of docs/performance.md. It runs only when asked for by name. */
class LookupBenchmark {
  private static final int ROWS = Integer.getInteger("rows", 1_000_000);
  private static final int LOOKUPS = 500_000;
  private static final int WARM_UP_ROUNDS = 3;
  private static final int ROUNDS = 5;

  @RegisterExtension final Warehouse warehouse = new Warehouse();

  private interface Contender {
    Optional<Record> lookup(Map<String, Object> coordinates) throws LookupFailureException;
  }

  @Test
  void besideAHashMapOfReadyRecords() throws LookupFailureException {
    Customers.create(warehouse, ROWS);
    measure("id", Customers::id);
    measure("code", Customers::code);
  }

  private void measure(String key, LongFunction<Object> keyOf) throws LookupFailureException {
    try (LookupRig rig = new LookupRig(warehouse, "customers").set("key-columns", key)) {
      String counted = rig.verify();
      long empty = liveBytes();
      long start = System.nanoTime();
      rig.enable();
      double seconds = (System.nanoTime() - start) / 1e9;
      long withService = liveBytes();
      Map<Object, Record> ready = new HashMap<>();
      for (long number = 0; number < ROWS; number++) {
        Record found = rig.find(keyOf.apply(number));
        ready.put(
            keyOf.apply(number),
            new MapRecord(found.getSchema(), new LinkedHashMap<>(found.toMap())));
      }
      System.out.printf(
          "By %s: loaded in %.1f s; %d MB live, and the HashMap %d MB. %s%n",
          key, seconds, (withService - empty) >> 20, (liveBytes() - withService) >> 20, counted);

      Object[] keys = new SplittableRandom(1).longs(LOOKUPS, 0, ROWS).mapToObj(keyOf).toArray();
      Contender map = coordinates -> Optional.ofNullable(ready.get(coordinates.get(key)));
      race("finding the record", rig.service::lookup, map, key, keys, record -> 1);
      race("and reading every field", rig.service::lookup, map, key, keys, LookupBenchmark::read);
    }
  }

  private static void race(
      String name,
      Contender service,
      Contender map,
      String key,
      Object[] keys,
      ToLongFunction<Record> use)
      throws LookupFailureException {
    List<Lap> ours = new ArrayList<>();
    List<Lap> theirs = new ArrayList<>();
    for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      ours.add(lap(service, key, keys, use));
      theirs.add(lap(map, key, keys, use));
      assertThat(ours.get(round).digest).isEqualTo(theirs.get(round).digest);
    }
    System.out.printf(
        "  %s: %.2f (%.0f ns, %.0f ns)%n",
        name, median(ours) / median(theirs), median(ours), median(theirs));
  }

  private record Lap(double nanosEach, long digest) {}

  private static Lap lap(Contender contender, String key, Object[] keys, ToLongFunction<Record> use)
      throws LookupFailureException {
    // The records are stored, so that the compiler cannot leave out making them.
    Record[] kept = new Record[64];
    long digest = 0;
    long start = System.nanoTime();
    for (int i = 0; i < keys.length; i++) {
      // LookupRecord makes such a map for each record.
      Map<String, Object> coordinates = new HashMap<>(1);
      coordinates.put(key, keys[i]);
      Record found = contender.lookup(coordinates).orElseThrow();
      kept[i % kept.length] = found;
      digest += use.applyAsLong(found);
    }
    double nanosEach = (double) (System.nanoTime() - start) / keys.length;
    assertThat(kept).doesNotContainNull();
    return new Lap(nanosEach, digest);
  }

  /**
   * Takes each value by its field, as a Record Writer does, and touches it without formatting it.
   */
  private static long read(Record record) {
    long digest = 0;
    for (RecordField field : record.getSchema().getFields()) {
      Object value = record.getValue(field);
      digest += value instanceof String text ? text.length() : value.hashCode();
    }
    return digest;
  }

  private static double median(List<Lap> laps) {
    return laps.stream()
        .skip(WARM_UP_ROUNDS)
        .mapToDouble(Lap::nanosEach)
        .sorted()
        .toArray()[ROUNDS / 2];
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
