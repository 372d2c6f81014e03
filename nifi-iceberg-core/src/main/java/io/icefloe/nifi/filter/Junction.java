package io.icefloe.nifi.filter;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** AND or OR of any number of parts, flat so that a long chain needs no deep stack. */
public final class Junction extends Condition {
  static final Condition TRUE = new Junction(true, ImmutableList.of());
  static final Condition FALSE = new Junction(false, ImmutableList.of());

  private final boolean all;
  private final List<Condition> parts;

  private Junction(boolean all, List<Condition> parts) {
    this.all = all;
    this.parts = parts;
  }

  static Condition constant(boolean value) {
    return value ? TRUE : FALSE;
  }

  public static Condition all(List<Condition> parts) {
    return of(true, parts);
  }

  public static Condition any(List<Condition> parts) {
    return of(false, parts);
  }

  private static Condition of(boolean all, List<Condition> parts) {
    if (parts.contains(constant(!all))) {
      return constant(!all);
    }
    List<Condition> flat = new ArrayList<>();
    for (Condition part : parts) {
      if (part instanceof Junction && ((Junction) part).all == all) {
        flat.addAll(((Junction) part).parts);
      } else {
        flat.add(part);
      }
    }
    if (flat.isEmpty()) {
      return constant(all);
    }
    return flat.size() == 1 ? flat.get(0) : new Junction(all, flat);
  }

  @Override
  <T> T translate(ConditionVisitor<T> visitor) {
    List<T> translated = parts.stream().map(part -> part.translate(visitor)).collect(toList());
    return all ? visitor.all(translated) : visitor.any(translated);
  }

  @Override
  void forEachLeaf(Consumer<ColumnCondition> action) {
    parts.forEach(part -> part.forEachLeaf(action));
  }

  @Override
  public String toString() {
    if (parts.isEmpty()) {
      return all ? "TRUE" : "FALSE";
    }
    return parts.stream()
        .map(part -> part instanceof Junction ? "(" + part + ")" : part.toString())
        .collect(joining(all ? " AND " : " OR "));
  }
}
