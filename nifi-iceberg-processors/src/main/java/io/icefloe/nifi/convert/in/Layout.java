package io.icefloe.nifi.convert.in;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.compat.Columns;
import io.icefloe.nifi.fault.Fault;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The names of a record's fields. Conversion is compiled once for each distinct layout. */
public final class Layout {
  private final ImmutableList<String> names;
  private final ImmutableMap<String, String> patterns;
  private final int hash;

  public Layout(Collection<String> names) {
    this(names, ImmutableMap.of());
  }

  /** A layout with the date patterns, by field name, that its reader was told to expect. */
  Layout(Collection<String> names, Map<String, String> patterns) {
    this.names = ImmutableList.copyOf(names);
    this.patterns = ImmutableMap.copyOf(patterns);
    this.hash = this.names.hashCode();
  }

  /** A field's name without the spaces or byte-order mark that a header may carry. */
  public static String clean(String name) {
    return CharMatcher.whitespace().or(CharMatcher.is('\uFEFF')).trimFrom(name);
  }

  /** The column for a field's name, or null if there is none. */
  public static @Nullable NestedField column(StructType struct, String name) {
    NestedField column = Columns.find(struct, name);
    return column != null ? column : Columns.find(struct, clean(name));
  }

  public List<String> names() {
    return names;
  }

  public @Nullable String pattern(String name) {
    return patterns.get(clean(name));
  }

  /** The position of a name, matched exactly or else as a person would; -1 if it is absent. */
  public int indexOf(String name) {
    int exact = names.indexOf(name);
    return exact >= 0 ? exact : Iterables.indexOf(names, n -> clean(n).equalsIgnoreCase(name));
  }

  /** Fails if this is a whole CSV header, read as one field because the separator is wrong. */
  public void requireSeparated() {
    if (names.size() != 1) {
      return;
    }
    String header = names.get(0);
    int at = CharMatcher.anyOf(";\t|,").indexIn(header);
    if (at >= 0) {
      throw Fault.permanent(
          String.format(
              "the records have the single field %s. Set the reader's Value Separator to %s",
              RawValues.show(header),
              header.charAt(at) == '\t' ? "\\t." : "\"" + header.charAt(at) + "\"."));
    }
  }

  Layout plus(Collection<String> more) {
    return new Layout(ImmutableList.copyOf(Iterables.concat(names, more)), patterns);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Layout
        && names.equals(((Layout) other).names)
        && patterns.equals(((Layout) other).patterns);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
