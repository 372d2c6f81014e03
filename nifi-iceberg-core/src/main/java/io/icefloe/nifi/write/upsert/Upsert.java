package io.icefloe.nifi.write.upsert;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.types.ColumnDefaults;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.files.StorableRows;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import io.icefloe.nifi.write.staging.StagedChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Leaves each key of a batch with one row, or none if its last change is a delete. */
public final class Upsert implements WriteOperation {
  /** What the records of a batch are. */
  enum Records {
    WHOLE_ROWS,
    PARTIAL_ROWS,
    KEYS_TO_DELETE
  }

  final RowKey key;
  final boolean mayWriteNull;
  final Consumer<String> warnings;
  private final UpsertStrategy strategy;
  private final Records records;

  /** With {@code mayWriteNull}, the user accepts null in a column that the records lack. */
  public Upsert(RowKey key, UpsertStrategy strategy, boolean mayWriteNull) {
    this(key, strategy, Records.WHOLE_ROWS, mayWriteNull, text -> {});
  }

  private Upsert(
      RowKey key,
      UpsertStrategy strategy,
      Records records,
      boolean mayWriteNull,
      Consumer<String> warnings) {
    this.key = key;
    this.strategy = strategy;
    this.records = records;
    this.mayWriteNull = mayWriteNull;
    this.warnings = warnings;
  }

  /** An upsert in which a column that a record lacks keeps its stored value. */
  public static Upsert partial(RowKey key, UpsertStrategy strategy, Consumer<String> warnings) {
    return new Upsert(key, strategy, Records.PARTIAL_ROWS, false, warnings);
  }

  /** An upsert that has only deletes. */
  public static Upsert deletes(RowKey key, UpsertStrategy strategy) {
    return new Upsert(key, strategy, Records.KEYS_TO_DELETE, false, text -> {});
  }

  @Override
  public String signature() {
    NestedField sequence = key.sequence();
    return (records == Records.KEYS_TO_DELETE ? "delete " : "upsert ")
        + key.columns().stream().map(NestedField::fieldId).sorted().collect(toList())
        + (sequence == null ? "" : " by " + sequence.fieldId())
        + (records == Records.PARTIAL_ROWS ? " present" : "");
  }

  @Override
  public String explain(Table table) {
    return String.format(
        "%sThe key is %s. The strategy is %s.",
        explainRecords(table), Columns.names(key.columns()), plan(table).explain());
  }

  @Override
  public ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    boolean writesKeys =
        strategy == UpsertStrategy.EQUALITY_DELETES
            || (strategy == UpsertStrategy.AUTO && records == Records.WHOLE_ROWS);
    return StorableRows.guard(sink, table, options, writesKeys ? key : null);
  }

  @Override
  public WriteBatch begin(Table table, WriteOptions options) {
    return resume(table, options, ImmutableList.of());
  }

  @Override
  public PayloadWriter stage(Table table, WriteOptions options, String path) {
    // Refuse a wrong strategy at the first fragment, not after all of them are staged.
    plan(table);
    return StagedChanges.writer(table, path, records == Records.PARTIAL_ROWS);
  }

  @Override
  public WriteBatch resume(Table table, WriteOptions options, List<Payload> payloads) {
    return new UpsertBatch(table, this, options, payloads);
  }

  UpsertPlan plan(Table table) {
    return UpsertPlan.choose(strategy, table, key, reasonToLookUp());
  }

  /** Why the keys are looked up even where equality deletes could do without, if they are. */
  private @Nullable String reasonToLookUp() {
    if (records == Records.KEYS_TO_DELETE) {
      return "they allow the deleted rows to be counted, and keep the deleted keys out of the table's files";
    }
    if (records == Records.PARTIAL_ROWS) {
      return "a partial update needs the stored rows read anyway";
    }
    return key.sequence() == null ? null : "Sequence Column needs the stored rows read anyway";
  }

  private String explainRecords(Table table) {
    if (records != Records.PARTIAL_ROWS) {
      return records == Records.WHOLE_ROWS
          ? ""
          : "The rows whose keys the records have are deleted, and other fields are ignored. ";
    }
    List<NestedField> needed = new ArrayList<>(table.schema().columns());
    needed.removeIf(
        column ->
            column.isOptional()
                || ColumnDefaults.FOR_WRITES.has(column)
                || key.columns().contains(column));
    return "A column that a record lacks keeps its stored value. "
        + (needed.isEmpty()
            ? ""
            : "A record for a new key must have " + Columns.names(needed) + ". ");
  }
}
