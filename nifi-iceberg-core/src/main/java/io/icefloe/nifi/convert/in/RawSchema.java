package io.icefloe.nifi.convert.in;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The field names of a {@link RawRecord}, with their aliases and date patterns but without types. A
 * conversion plan is compiled once for each distinct schema.
 */
public final class RawSchema {
  private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

  private final ImmutableList<String> names;
  private final ImmutableMap<String, String> patterns;
  private final ImmutableListMultimap<String, String> aliases;
  private final int hash;

  public RawSchema(Collection<String> names) {
    this(names, ImmutableMap.of(), ImmutableListMultimap.of());
  }

  /**
   * Creates a schema with extra information, which is keyed by field name.
   *
   * @param patterns the date patterns that its reader was told to expect
   * @param aliases the other names that a field has had
   */
  public RawSchema(
      Collection<String> names, Map<String, String> patterns, Multimap<String, String> aliases) {
    this.names = ImmutableList.copyOf(names);
    this.patterns = ImmutableMap.copyOf(patterns);
    this.aliases = ImmutableListMultimap.copyOf(aliases);
    this.hash = this.names.hashCode();
  }

  /** A field's name without the spaces or byte-order mark that a header may carry. */
  public static String clean(String name) {
    return PADDING.trimFrom(name);
  }

  /** The column for a field's name, or null if there is none. */
  public static @Nullable NestedField column(StructType struct, String name) {
    NestedField column = Columns.find(struct, name);
    return column != null ? column : Columns.find(struct, clean(name));
  }

  /**
   * Finds the column for a field by the field's name, or else by one of its aliases. An alias that
   * is also the name of another field is not used.
   */
  public @Nullable NestedField columnOf(StructType struct, String name) {
    NestedField column = column(struct, name);
    for (String alias : aliases.get(name)) {
      if (column == null && indexOf(alias) < 0) {
        column = column(struct, alias);
      }
    }
    return column;
  }

  /** Whether a record with these keys has a field, under its own name or an alias. */
  boolean isAmong(String name, Set<String> keys) {
    return keys.contains(name)
        || Iterables.any(
            aliases.get(name), alias -> keys.contains(alias) && !names.contains(alias));
  }

  public List<String> names() {
    return names;
  }

  public @Nullable String pattern(String name) {
    return patterns.get(clean(name));
  }

  /**
   * The position of a field, or -1 if it is absent. An exact match is preferred to one that ignores
   * case and surrounding spaces.
   */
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
          ErrorCode.BAD_CONTENT,
          String.format(
              "the records have the single field %s. Set the reader's Value Separator to %s.",
              RawValues.show(header), CsvDialect.show(header.charAt(at))));
    }
  }

  /** The fault for records that have nothing in common with the table. */
  public Fault noneIsAColumn(StructType table) {
    requireSeparated();
    return Fault.permanent(
        ErrorCode.BAD_RECORDS,
        String.format(
            "none of the records' fields (%s) is a column (%s). Check the table's name, and that"
                + " the reader finds the header.",
            StringUtils.abbreviate(String.join(", ", names), 300), Columns.names(table.fields())));
  }

  /** Projects the schema to some of its fields, which keep their date patterns and aliases. */
  public RawSchema only(Collection<String> some) {
    return new RawSchema(some, patterns, aliases);
  }

  RawSchema plus(Collection<String> more) {
    return new RawSchema(ImmutableList.copyOf(Iterables.concat(names, more)), patterns, aliases);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RawSchema
        && names.equals(((RawSchema) other).names)
        && patterns.equals(((RawSchema) other).patterns)
        && aliases.equals(((RawSchema) other).aliases);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
