package io.icefloe.nifi.convert.in.route;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.in.RawSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;

/**
 * The fields that the objects in one place of a part's records have had. A reader gives each record
 * the fields of the whole FlowFile, so these stand in for them: they are what the reader would have
 * found if the part had been a FlowFile by itself.
 */
final class SeenFields {
  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final List<SeenFields> inside = new ArrayList<>();

  /** Supplies the date patterns and aliases. */
  private RawSchema origin = new RawSchema(ImmutableList.of());

  private @Nullable RawSchema schema;

  int size() {
    return positions.size();
  }

  boolean has(String name) {
    return positions.containsKey(name);
  }

  /** The position of a field of {@code from}, which is added if it is new. */
  int add(String name, RawSchema from) {
    Integer known = positions.get(name);
    if (known != null) {
      return known;
    }
    if (positions.isEmpty()) {
      origin = from.only(ImmutableList.of());
    }
    schema = null;
    positions.put(name, inside.size());
    inside.add(new SeenFields());
    return inside.size() - 1;
  }

  /** The fields of the objects that a field holds, directly or in lists and maps. */
  SeenFields inside(int position) {
    return inside.get(position);
  }

  RawSchema schema() {
    if (schema == null) {
      schema = schemaOf(positions.keySet());
    }
    return schema;
  }

  RawSchema schemaOf(Collection<String> names) {
    return origin.only(names);
  }
}
