package io.icefloe.nifi.sandbox;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Judges tables with Iceberg's own reader. A row is the list of its values, and a struct is a map
 * of its fields by name.
 */
public final class Rows {
  private static final int EXAMPLES = 3;

  private Rows() {}

  public static List<List<Object>> of(Table table) {
    table.refresh();
    List<List<Object>> rows = new ArrayList<>();
    int width = table.schema().columns().size();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        Object[] values = new Object[width];
        Arrays.setAll(values, i -> plain(record.get(i)));
        rows.add(Arrays.asList(values));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** Fails unless both hold the same rows the same number of times, in any order. */
  public static void requireSame(
      String what, Collection<List<Object>> expected, Collection<List<Object>> actual) {
    Multiset<List<Object>> wanted = HashMultiset.create(expected);
    Multiset<List<Object>> found = HashMultiset.create(actual);
    if (!wanted.equals(found)) {
      throw new IllegalStateException(
          "%s is wrong. Missing: %s. Surplus: %s."
              .formatted(
                  what,
                  describe(Multisets.difference(wanted, found)),
                  describe(Multisets.difference(found, wanted))));
    }
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Record struct) {
      Map<String, Object> fields = new TreeMap<>();
      struct.struct().fields().forEach(f -> fields.put(f.name(), plain(struct.getField(f.name()))));
      return fields;
    }
    return value instanceof List<?> list ? list.stream().map(Rows::plain).toList() : value;
  }

  private static String describe(Multiset<List<Object>> rows) {
    return rows.isEmpty() ? "none" : rows.size() + ", such as " + Iterables.limit(rows, EXAMPLES);
  }
}
