package io.icefloe.nifi.write.upsert;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.files.StorableRows;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import io.icefloe.nifi.write.staging.StagedChanges;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Leaves each key of a batch with one row, or none if its last change is a delete. */
public final class Upsert implements WriteOperation {
  private final RowKey key;
  private final UpsertStrategy strategy;
  private final boolean mayWriteNull;

  /** With {@code mayWriteNull}, the user accepts null in a column that the records lack. */
  public Upsert(RowKey key, UpsertStrategy strategy, boolean mayWriteNull) {
    this.mayWriteNull = mayWriteNull;
    this.key = key;
    this.strategy = strategy;
  }

  @Override
  public String signature() {
    NestedField sequence = key.sequence();
    return "upsert "
        + key.columns().stream().map(NestedField::fieldId).sorted().collect(toList())
        + (sequence == null ? "" : " by " + sequence.fieldId());
  }

  @Override
  public String explain(Table table) {
    return String.format(
        "The key is %s. The strategy is %s.",
        Columns.names(key.columns()), UpsertPlan.choose(strategy, table, key).explain());
  }

  @Override
  public ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    boolean writesKeys =
        strategy == UpsertStrategy.AUTO || strategy == UpsertStrategy.EQUALITY_DELETES;
    return StorableRows.guard(sink, table, options, writesKeys ? key : null);
  }

  @Override
  public WriteBatch begin(Table table, WriteOptions options) {
    return resume(table, options, ImmutableList.of());
  }

  @Override
  public PayloadWriter stage(Table table, WriteOptions options, String path) {
    // Refuse a wrong strategy at the first fragment, not after all of them are staged.
    UpsertPlan.choose(strategy, table, key);
    return StagedChanges.writer(table, path);
  }

  @Override
  public WriteBatch resume(Table table, WriteOptions options, List<Payload> payloads) {
    return new UpsertBatch(table, key, strategy, mayWriteNull, options, payloads);
  }
}
