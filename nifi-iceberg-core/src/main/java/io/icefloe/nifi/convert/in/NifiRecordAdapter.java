package io.icefloe.nifi.convert.in;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;

/**
 * Turns NiFi records of one schema into {@link RawRecord}s. Values are put in the schema's order,
 * and fields that the schema does not declare are appended so that they are not lost.
 */
public final class NifiRecordAdapter {
  // Weak keys are compared by identity. That is needed because NiFi considers two schemas equal
  // whenever their names are, even if their fields differ.
  private static final LoadingCache<RecordSchema, NifiRecordAdapter> BY_SCHEMA =
      CacheBuilder.newBuilder()
          .weakKeys()
          .maximumSize(1000)
          .build(CacheLoader.from(schema -> new NifiRecordAdapter(schema, ImmutableMap.of())));

  private final RawSchema rawSchema;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<String, Integer> aliases = new LinkedHashMap<>();
  private final Object[] defaults;

  public NifiRecordAdapter(RecordSchema schema, Map<String, String> datePatterns) {
    List<RecordField> fields = schema.getFields();
    ImmutableListMultimap.Builder<String, String> otherNames = ImmutableListMultimap.builder();
    defaults = new Object[fields.size()];
    for (int i = 0; i < defaults.length; i++) {
      RecordField field = fields.get(i);
      defaults[i] = field.getDefaultValue();
      positions.put(field.getFieldName(), i);
      for (String alias : field.getAliases()) {
        aliases.putIfAbsent(alias, i);
        otherNames.put(field.getFieldName(), alias);
      }
    }
    rawSchema =
        new RawSchema(
            Lists.transform(fields, RecordField::getFieldName), datePatterns, otherNames.build());
  }

  static NifiRecordAdapter of(RecordSchema schema) {
    return BY_SCHEMA.getUnchecked(schema);
  }

  public RawSchema rawSchema() {
    return rawSchema;
  }

  /**
   * An absent field takes the schema's default. Unlike in NiFi, an explicit null stays null. As in
   * NiFi, an alias counts only if the field has no value under its own name.
   */
  public RawRecord arrange(Map<String, Object> record) {
    Object[] values = defaults.clone();
    Map<String, Object> undeclared = new LinkedHashMap<>();
    // An iterator over NiFi's unmodifiable map would allocate a wrapper for each entry, which
    // forEach avoids.
    record.forEach(
        (name, value) -> {
          Integer position = positions.get(name);
          if (position != null) {
            values[position] = value;
          } else if (!aliases.containsKey(name)) {
            undeclared.put(name, value);
          }
        });
    if (!aliases.isEmpty()) {
      fillFromAliases(record, values);
    }
    if (undeclared.isEmpty()) {
      return new RawRecord(rawSchema, values, record);
    }
    Object[] all = Arrays.copyOf(values, values.length + undeclared.size());
    System.arraycopy(undeclared.values().toArray(), 0, all, values.length, undeclared.size());
    return new RawRecord(rawSchema.plus(undeclared.keySet()), all, record);
  }

  private void fillFromAliases(Map<String, Object> record, Object[] values) {
    BitSet filled = new BitSet();
    aliases.forEach(
        (alias, position) -> {
          if (record.containsKey(alias)
              && !positions.containsKey(alias)
              && !filled.get(position)
              && record.get(rawSchema.names().get(position)) == null) {
            values[position] = record.get(alias);
            filled.set(position, values[position] != null);
          }
        });
  }
}
