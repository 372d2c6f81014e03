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
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Judges flat tables with Iceberg's own reader. A row is the list of its values. */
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
        Arrays.setAll(values, record::get);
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

  private static String describe(Multiset<List<Object>> rows) {
    return rows.isEmpty() ? "none" : rows.size() + ", such as " + Iterables.limit(rows, EXAMPLES);
  }
}
