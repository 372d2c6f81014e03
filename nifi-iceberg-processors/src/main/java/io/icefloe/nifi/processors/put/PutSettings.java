package io.icefloe.nifi.processors.put;

import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.UpdateColumns;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedColumn;
import io.icefloe.nifi.processors.put.PutProperties.OverwriteScope;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.input.InvalidLimit;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.write.Append;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.overwrite.EmptyOverwrite;
import io.icefloe.nifi.write.overwrite.Overwrite;
import io.icefloe.nifi.write.upsert.Upsert;
import io.icefloe.nifi.write.upsert.UpsertStrategy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/** PutIceberg's properties, evaluated to the values that a write needs. */
public final class PutSettings {
  private final ProcessContext context;
  private final ComponentLog log;
  private final WriteMode mode;
  private final InvalidLimit invalidLimit;

  public PutSettings(ProcessContext context, ComponentLog log) {
    this.context = context;
    this.log = log;
    this.mode = WriteMode.of(context);
    this.invalidLimit =
        new InvalidLimit(
            context.getProperty(InputProperties.MAX_INVALID_RECORDS).getValue(),
            context.getProperty(InputProperties.MAX_INVALID_PERCENT).getValue());
  }

  public WriteMode mode() {
    return mode;
  }

  public InvalidLimit invalidLimit() {
    return invalidLimit;
  }

  /** Whether an upsert updates only the columns that each record has. */
  public boolean isPartial() {
    return mode == WriteMode.UPSERT
        && PropertyValues.choice(context, InputProperties.UPDATE_COLUMNS, UpdateColumns.class)
            == UpdateColumns.PRESENT;
  }

  public UpsertStrategy strategy() {
    return PropertyValues.choice(context, PutProperties.UPSERT_STRATEGY, UpsertStrategy.class);
  }

  /** The key of an upsert or a delete. */
  public RowKey key(Schema schema, Map<String, String> attributes) {
    return RowKey.of(
        schema,
        PropertyValues.optional(context, InputProperties.KEY_COLUMNS, attributes),
        PropertyValues.optional(context, InputProperties.SEQUENCE_COLUMN, attributes));
  }

  /** Returns a consumer that logs warnings with the table's name in front. */
  public Consumer<String> warnings(Table table) {
    return text -> log.warn("{}: {}", table.name(), text);
  }

  public OverwriteScope overwriteScope() {
    return PropertyValues.choice(context, PutProperties.OVERWRITE_SCOPE, OverwriteScope.class);
  }

  /** The append, overwrite, upsert or delete that a FlowFile with these attributes asks for. */
  public WriteOperation operation(Table table, Map<String, String> attributes) {
    switch (mode) {
      case UPSERT:
        RowKey key = key(table.schema(), attributes);
        return isPartial()
            ? Upsert.partial(key, strategy(), warnings(table))
            : new Upsert(key, strategy(), allowsMissingColumns());
      case DELETE:
        return Upsert.deletes(key(table.schema(), attributes), strategy());
      case OVERWRITE:
        return overwrite(table, attributes);
      default:
        return new Append();
    }
  }

  /**
   * The number of the changelog scan that the FlowFile is from. Null if it has none, or if the mode
   * is not Upsert, since only upserts depend on the order of scans.
   */
  @Nullable
  public ScanNumber scanNumber(FlowFile flowFile) {
    String text = flowFile.getAttribute(Attributes.CHANGELOG_ORDER);
    return text == null || mode != WriteMode.UPSERT
        ? null
        : ScanNumber.parse(text, "the attribute " + Attributes.CHANGELOG_ORDER);
  }

  ScanOrder scanOrder() {
    return mode == WriteMode.UPSERT
        ? PropertyValues.choice(context, PutProperties.CHANGELOG_ORDER, ScanOrder.class)
        : ScanOrder.WARN;
  }

  EmptyOverwrite whenEmpty() {
    return PropertyValues.choice(context, PutProperties.EMPTY_OVERWRITE, EmptyOverwrite.class);
  }

  public WriteOptions options() {
    String format = context.getProperty(PutProperties.FILE_FORMAT).getValue();
    String size = context.getProperty(PutProperties.MAXIMUM_FILE_SIZE).getValue();
    return new WriteOptions(
        format == null ? null : FileFormat.valueOf(format),
        size == null ? null : Numerals.bytes(size),
        new WriteMemory(context).bytes());
  }

  public Map<String, String> snapshotProperties(Map<String, String> attributes) {
    return prefixed(context, PutProperties.SNAPSHOT_PROPERTY, attributes);
  }

  /**
   * The values of the dynamic properties that begin with {@code prefix}, by the rest of the name.
   */
  public static Map<String, String> prefixed(
      ProcessContext context, String prefix, Map<String, String> attributes) {
    Map<String, String> values = new HashMap<>();
    for (PropertyDescriptor property : context.getProperties().keySet()) {
      if (property.getName().startsWith(prefix)) {
        values.put(
            property.getName().substring(prefix.length()),
            PropertyValues.required(context, property, attributes));
      }
    }
    return values;
  }

  private boolean allowsMissingColumns() {
    String behavior = context.getProperty(InputProperties.UNMATCHED_COLUMN).getValue();
    return behavior != null && !behavior.equals(UnmatchedColumn.FAIL_UNMATCHED_COLUMN.name());
  }

  private WriteOperation overwrite(Table table, Map<String, String> attributes) {
    switch (overwriteScope()) {
      case FILTER:
        return Overwrite.matching(
            PropertyValues.required(context, PutProperties.OVERWRITE_FILTER, attributes),
            table.schema(),
            PropertyValues.bindings(context, attributes),
            PropertyValues.zone(context, InputProperties.TIME_ZONE),
            whenEmpty(),
            warnings(table));
      case PARTITIONS:
        return Overwrite.partitions(whenEmpty(), warnings(table));
      default:
        return Overwrite.table(whenEmpty(), warnings(table));
    }
  }
}
