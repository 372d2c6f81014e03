package io.icefloe.nifi.write.inference;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.FrozenOperations;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Creates a table for a FlowFile's rows, with the user's partitioning, sort order and properties.
 */
public final class TableCreator {
  private static final ImmutableMap<String, String> DEFAULTS =
      ImmutableMap.of(
          TableProperties.FORMAT_VERSION,
          "2",
          TableProperties.PARQUET_COMPRESSION,
          "zstd",
          TableProperties.AVRO_COMPRESSION,
          "zstd",
          TableProperties.ORC_COMPRESSION,
          "zstd",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true");

  private final List<TransformSpec> partitionBy;
  private final List<TransformSpec> sortBy;
  private final Map<String, String> properties = new HashMap<>(DEFAULTS);

  /**
   * Parses Partition By and Sort By, and throws a fault if they or the format version are invalid.
   */
  public TableCreator(
      @Nullable String partitionBy, @Nullable String sortBy, Map<String, String> properties) {
    this.partitionBy = TransformSpec.parse(partitionBy);
    this.sortBy = TransformSpec.parse(sortBy);
    this.properties.putAll(properties);
    String version = this.properties.get(TableProperties.FORMAT_VERSION);
    boolean format3 = IcebergLibrary.INSTANCE.hasFormat3();
    if (!ImmutableList.of("1", "2", "3").subList(0, format3 ? 3 : 2).contains(version)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "a table cannot have the format version \"%s\". Set table-property.format-version to %s.",
              version,
              format3 ? "1, 2 or 3" : "1 or 2. For version 3, " + IcebergLibrary.USE_LATEST_NAR));
    }
    if (this.partitionBy.stream().anyMatch(TransformSpec::hasDirection)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a partition has no direction. Put ASC, DESC and NULLS in Sort By.");
    }
  }

  /**
   * Creates the table and its namespace, or loads the table if another writer has just created it.
   *
   * @param key finds the upsert key among the new columns, or null if there is none
   * @param firstWrite receives an in-memory preview of the table, and throws to prevent its
   *     creation
   */
  public Table create(
      Catalog catalog,
      TableIdentifier name,
      SchemaInference inference,
      @Nullable Function<Schema, RowKey> key,
      Consumer<Table> firstWrite) {
    Schema schema = schema(inference.columns(), key);
    FormatVersions.requireSupport(
        Integer.parseInt(requireNonNull(properties.get(TableProperties.FORMAT_VERSION))),
        schema,
        "Add the property table-property.format-version with the value 3");
    Catalog.TableBuilder table =
        catalog
            .buildTable(name, schema)
            .withPartitionSpec(spec(schema))
            .withSortOrder(order(schema))
            .withProperties(properties);
    // A HadoopCatalog commits by creating the next version's file. If old versions are deleted
    // early, another engine's slow commit could reuse a deleted version's name and be lost. So such
    // tables keep Iceberg's default of 100 versions.
    if (!(catalog instanceof HadoopCatalog)
        && !properties.containsKey(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX)) {
      table.withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20");
    }
    firstWrite.accept(preview(name, schema, properties));
    createNamespace((SupportsNamespaces) catalog, name.namespace());
    try {
      return table.create();
    } catch (AlreadyExistsException lostRace) {
      return catalog.loadTable(name);
    }
  }

  /**
   * Builds an in-memory table from the settings alone, so that they can be validated before any
   * rows are known. It has only the columns that the settings name, each in a type that suits its
   * transforms.
   *
   * @param keyColumns the columns that {@code key} looks for
   */
  public Table sketch(
      Catalog catalog,
      TableIdentifier name,
      Iterable<String> keyColumns,
      @Nullable Function<Schema, RowKey> key) {
    Map<String, Type> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    keyColumns.forEach(column -> types.put(column, Types.LongType.get()));
    for (TransformSpec transformSpec : Iterables.concat(partitionBy, sortBy)) {
      if (transformSpec.needsTime()) {
        types.put(transformSpec.column(), Types.TimestampType.withoutZone());
      }
      types.putIfAbsent(transformSpec.column(), Types.LongType.get());
    }
    List<NestedField> columns = new ArrayList<>();
    types.forEach(
        (column, type) -> columns.add(NestedField.optional(columns.size(), column, type)));
    Schema schema = schema(Types.StructType.of(columns), key);
    // Our catalogs check a new table's name as soon as they are asked for its builder.
    catalog.buildTable(name, schema);
    return preview(
        name,
        schema,
        Maps.filterKeys(
            properties,
            property -> !property.startsWith(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX)));
  }

  /** An empty table that exists only in memory, and has no storage. */
  private Table preview(TableIdentifier name, Schema schema, Map<String, String> settings) {
    PartitionSpec spec = spec(schema);
    SortOrder order = order(schema);
    try {
      TableMetadata metadata =
          TableMetadata.newTableMetadata(schema, spec, order, "/new", settings);
      return new BaseTable(new FrozenOperations(new HadoopFileIO(), metadata), name.toString());
    } catch (ValidationException | IllegalArgumentException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the new table is not valid ("
              + Fault.describe(e)
              + "). Check its columns and the table-property.* properties.",
          e);
    }
  }

  private static Schema schema(Types.StructType found, @Nullable Function<Schema, RowKey> key) {
    Type numbered = TypeUtil.assignFreshIds(found, new AtomicInteger()::incrementAndGet);
    Schema columns = new Schema(numbered.asStructType().fields());
    return key == null ? columns : identified(columns, key.apply(columns));
  }

  private static Schema identified(Schema schema, RowKey key) {
    Set<Integer> ids = key.columns().stream().map(NestedField::fieldId).collect(Collectors.toSet());
    List<NestedField> columns =
        Lists.transform(schema.columns(), c -> ids.contains(c.fieldId()) ? c.asRequired() : c);
    // Iceberg allows no floating-point identifier, though such a key works through Key Columns.
    boolean allowed =
        key.columns().stream()
            .map(column -> column.type().typeId())
            .noneMatch(type -> type == TypeID.FLOAT || type == TypeID.DOUBLE);
    return new Schema(columns, allowed ? ids : ImmutableSet.of());
  }

  private PartitionSpec spec(Schema schema) {
    try {
      PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
      Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      taken.addAll(TypeUtil.indexByName(schema.asStruct()).keySet());
      partitionBy.forEach(transformSpec -> transformSpec.partition(spec, schema, taken));
      return spec.build();
    } catch (ValidationException | IllegalArgumentException e) {
      throw unsuitable("Partition By", e);
    }
  }

  private SortOrder order(Schema schema) {
    try {
      SortOrder.Builder order = SortOrder.builderFor(schema);
      sortBy.forEach(transformSpec -> transformSpec.sort(order, schema));
      return order.build();
    } catch (ValidationException | IllegalArgumentException e) {
      throw unsuitable("Sort By", e);
    }
  }

  private static Fault unsuitable(String setting, RuntimeException e) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        String.format(
            "%s does not suit the records' types (%s). Change it, or give the reader a schema with"
                + " the type that you mean.",
            setting, Fault.describe(e)),
        e);
  }

  private static void createNamespace(SupportsNamespaces catalog, Namespace namespace) {
    try {
      if (!catalog.namespaceExists(namespace)) {
        catalog.createNamespace(namespace);
      }
    } catch (AlreadyExistsException lostRace) {
      // Another writer has just created the namespace, so there is nothing left to do.
      return;
    }
  }
}
