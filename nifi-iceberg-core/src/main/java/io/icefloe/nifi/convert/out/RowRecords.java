package io.icefloe.nifi.convert.out;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;

/** Makes NiFi records of one schema from arrays, without building a hash table for each row. */
final class RowRecords {
  private final RecordSchema schema;
  private final String[] names;
  private final Map<String, Integer> positions = new HashMap<>();

  RowRecords(RecordSchema schema) {
    this.schema = schema;
    this.names = schema.getFieldNames().toArray(new String[0]);
    for (int i = 0; i < names.length; i++) {
      positions.put(names[i], i);
    }
  }

  /** The record keeps the array, which has a value for each field. */
  Record of(Object[] row) {
    return of(() -> row);
  }

  /** The record asks for its array when it is first read, and keeps it. */
  Record of(Supplier<Object[]> row) {
    Map<String, Object> values = new Values(row);
    return new MapRecord(schema, values) {
      // Avro writers iterate over all entries, and MapRecord's unmodifiable view would allocate a
      // wrapper for each.
      @Override
      public Map<String, Object> toMap() {
        return values;
      }
    };
  }

  private final class Values extends AbstractMap<String, Object> {
    private final Supplier<Object[]> source;
    private @Nullable Object[] row;

    /**
     * A mutable copy that replaces the array as soon as a caller, such as a scripted writer, may
     * change the record.
     */
    private @Nullable Map<String, Object> changed;

    Values(Supplier<Object[]> source) {
      this.source = source;
    }

    private Object[] row() {
      if (row == null) {
        row = source.get();
      }
      return row;
    }

    @Override
    public @Nullable Object get(Object name) {
      if (changed != null) {
        return changed.get(name);
      }
      Integer position = positions.get(name);
      return position == null ? null : row()[position];
    }

    @Override
    public boolean containsKey(Object name) {
      return (changed == null ? positions : changed).containsKey(name);
    }

    @Override
    public @Nullable Object put(String name, Object value) {
      return changeable().put(name, value);
    }

    @Override
    public @Nullable Object remove(Object name) {
      return changeable().remove(name);
    }

    /** The key set must be mutable, because NiFi 1 removes a record's field through it. */
    @Override
    public Set<String> keySet() {
      return changeable().keySet();
    }

    private Map<String, Object> changeable() {
      if (changed == null) {
        changed = new LinkedHashMap<>(this);
      }
      return changed;
    }

    @Override
    public Set<Entry<String, Object>> entrySet() {
      return changed == null ? new Entries(row()) : changed.entrySet();
    }
  }

  private final class Entries extends AbstractSet<Map.Entry<String, Object>> {
    private final Object[] row;

    Entries(Object[] row) {
      this.row = row;
    }

    @Override
    public int size() {
      return row.length;
    }

    @Override
    public Iterator<Map.Entry<String, Object>> iterator() {
      return new Iterator<Map.Entry<String, Object>>() {
        private int next;

        @Override
        public boolean hasNext() {
          return next < row.length;
        }

        @Override
        public Map.Entry<String, Object> next() {
          if (!hasNext()) {
            throw new NoSuchElementException();
          }
          int position = next++;
          return new AbstractMap.SimpleImmutableEntry<>(names[position], row[position]);
        }
      };
    }
  }
}
