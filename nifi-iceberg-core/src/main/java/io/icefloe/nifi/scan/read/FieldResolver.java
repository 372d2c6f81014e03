package io.icefloe.nifi.scan.read;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;

/**
 * Gives field ids to the columns of imported files, which have none. It goes by the table's name
 * mapping or, without one, by the table's own names. One serves a whole scan. Thread-safe.
 */
public final class FieldResolver {
  /** Ids from here on are those of metadata columns, such as a row's position. */
  private static final int FIRST_RESERVED_ID = Integer.MAX_VALUE - 200;

  private final Schema schema;
  private final int highestId;

  private final Collection<Schema> history;
  private final @Nullable String mappingJson;
  private final Supplier<NameMapping> mapping = Suppliers.memoize(this::parseMapping);
  private final ColumnDefaults defaults;
  private final boolean strict;

  private FieldResolver(
      Schema schema,
      Collection<Schema> history,
      @Nullable String mappingJson,
      ColumnDefaults defaults,
      boolean strict) {
    this.schema = schema;
    this.history = history;
    this.highestId = history.stream().mapToInt(Schema::highestFieldId).max().orElse(0);

    this.mappingJson = mappingJson;
    this.defaults = defaults;
    this.strict = strict;
  }

  /**
   * The resolver for the data files of a table.
   *
   * @param strict whether to refuse a file with columns or text that cannot be read exactly. A
   *     rewrite sets this, because it would make the loss permanent.
   */
  public static FieldResolver forData(Table table, Schema scanSchema, boolean strict) {
    return new FieldResolver(
        scanSchema,
        table.schemas().values(),
        table.properties().get(TableProperties.DEFAULT_NAME_MAPPING),
        ColumnDefaults.initial(table),
        strict);
  }

  /** For staged changes. A column that was added since they were staged gets its write default. */
  public static FieldResolver forStaged(Schema schema) {
    return new FieldResolver(
        schema, ImmutableList.of(schema), null, ColumnDefaults.FOR_WRITES, false);
  }

  /** For delete files, to which no name mapping or default applies. */
  public static FieldResolver forSchema(Schema schema) {
    return new FieldResolver(schema, ImmutableList.of(schema), null, ColumnDefaults.NONE, false);
  }

  boolean isStrict() {
    return strict;
  }

  /**
   * Whether the table has never given out this id, as when the file was written for another table.
   */
  boolean isForeign(int id) {
    return id > highestId && id < FIRST_RESERVED_ID;
  }

  ColumnDefaults defaults() {
    return defaults;
  }

  /**
   * Whether the columns of a Parquet file without ids are numbered from 1, whatever their names.
   * Iceberg does that when the table has no name mapping.
   */
  boolean goesByPosition() {
    return mappingJson == null;
  }

  /** Whether taking a column for field {@code id} would put it under the name of another field. */
  boolean namesAnotherField(String name, int id) {
    return schema.asStruct().caseInsensitiveField(name) != null
        && history.stream()
            .map(version -> version.findField(id))
            .noneMatch(field -> field != null && field.name().equalsIgnoreCase(name));
  }

  /**
   * Fills in the missing ids of one struct's columns, where a name allows. An exact name comes
   * first. Hive keeps names in lower case while files keep them as written, so another case will do
   * too.
   *
   * @param parent the id of the struct, or null for the row itself
   */
  void fillIn(@Nullable Integer parent, List<String> names, Integer[] ids) {
    MappedField struct = parent == null ? null : mapping.get().find(parent);
    MappedFields mapped =
        parent == null
            ? mapping.get().asMappedFields()
            : struct == null ? null : struct.nestedMapping();
    if (mapped == null) {
      return;
    }
    Set<Integer> stored = new HashSet<>(Arrays.asList(ids));
    for (int i = 0; i < ids.length; i++) {
      if (ids[i] == null && !stored.contains(mapped.id(names.get(i)))) {
        ids[i] = mapped.id(names.get(i));
      }
    }
    Set<Integer> taken = new HashSet<>(Arrays.asList(ids));
    for (int i = 0; i < ids.length; i++) {
      if (ids[i] == null) {
        ids[i] = ignoringCase(mapped, names, names.get(i), taken);
      }
    }
  }

  private static @Nullable Integer ignoringCase(
      MappedFields mapped, List<String> names, String name, Set<Integer> taken) {
    List<Integer> candidates =
        mapped.fields().stream()
            .filter(field -> field.names().stream().anyMatch(name::equalsIgnoreCase))
            .map(MappedField::id)
            .collect(toList());
    boolean certain =
        candidates.size() == 1
            && !taken.contains(candidates.get(0))
            && names.stream().filter(name::equalsIgnoreCase).count() == 1;
    return certain ? candidates.get(0) : null;
  }

  private NameMapping parseMapping() {
    try {
      return mappingJson == null
          ? MappingUtil.create(schema)
          : NameMappingParser.fromJson(mappingJson);
    } catch (RuntimeException e) {
      throw Fault.permanent(
          ErrorCode.DAMAGED,
          "the table property "
              + TableProperties.DEFAULT_NAME_MAPPING
              + " is not a name mapping, and imported files cannot be read without it. Correct it.",
          e);
    }
  }
}
