package io.icefloe.nifi.write.overwrite;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.write.DataFileOperation;
import io.icefloe.nifi.write.FileBatch;
import io.icefloe.nifi.write.files.WriteOptions;
import java.time.ZoneId;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;

/**
 * Replaces the whole table, some partitions, or the rows that match a filter. What is replaced is
 * decided against the table as it is at the commit.
 */
public final class Overwrite implements DataFileOperation {
  /** How many of the processor's snapshots are searched for an earlier piece of a load. */
  private static final int RECENT_SNAPSHOTS = 100;

  private final ReplacedRows replacedRows;
  private final EmptyOverwrite whenEmpty;
  private final Consumer<String> warnings;

  private Overwrite(
      ReplacedRows replacedRows, EmptyOverwrite whenEmpty, Consumer<String> warnings) {
    this.replacedRows = replacedRows;
    this.whenEmpty = whenEmpty;
    this.warnings = warnings;
  }

  public static Overwrite table(EmptyOverwrite whenEmpty, Consumer<String> warnings) {
    return new Overwrite(new AllRows(), whenEmpty, warnings);
  }

  public static Overwrite partitions(EmptyOverwrite whenEmpty, Consumer<String> warnings) {
    return new Overwrite(new RowsByPartition(), whenEmpty, warnings);
  }

  public static Overwrite matching(
      String filter,
      Schema schema,
      Function<String, String> bindings,
      ZoneId zone,
      EmptyOverwrite whenEmpty,
      Consumer<String> warnings) {
    FilterText text = new FilterText(filter, schema, bindings, zone);
    return new Overwrite(new RowsByFilter(text, schema), whenEmpty, warnings);
  }

  @Override
  public String signature() {
    return "overwrite " + replacedRows.signature();
  }

  @Override
  public String explain(Table table) {
    BinaryPartitions.checkRewritable(table);
    return "Each batch would replace " + replacedRows.explain(table) + ".";
  }

  @Override
  public ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    return replacedRows.guard(DataFileOperation.super.guard(sink, table, options));
  }

  @Override
  public FileBatch begin(Table table, WriteOptions options) {
    return new OverwriteBatch(table, options);
  }

  private final class OverwriteBatch extends FileBatch {
    private final ReplacedRows.Replacement replacement;

    OverwriteBatch(Table table, WriteOptions options) {
      super(table, options);
      this.replacement = replacedRows.replacement(options);
    }

    @Override
    protected void apply(Table base, BatchSummary summary) {
      if (files().isEmpty()) {
        whenEmpty.requireAllowed();
        if (whenEmpty == EmptyOverwrite.SKIP) {
          return;
        }
      }
      BinaryPartitions.checkRewritable(base);
      requireSameShape(base);
      checkEarlierPieces(base, summary);
      refuseIfOvertaken(base, summary);
      SnapshotUpdate<?> operation = replacement.operation(base, files());
      if (operation != null) {
        replacedRows.record(base, summary, operation);
        summary.commit(base, operation);
      }
    }

    @Override
    protected void deleteFiles() {
      super.deleteFiles();
      replacement.abort();
    }

    /**
     * Throws if this batch would replace an earlier piece of the same load. If only the timing
     * suggests that, it warns instead. See {@link LoadPiece}.
     */
    private void checkEarlierPieces(Table base, BatchSummary summary) {
      String own = summary.property(LoadPiece.SUMMARY_KEY);
      if (own == null) {
        return;
      }
      LoadPiece piece = LoadPiece.parse(own);
      boolean latest = true;
      for (Snapshot earlier : Iterables.limit(summary.earlierBatches(base), RECENT_SNAPSHOTS)) {
        String text = earlier.summary().get(LoadPiece.SUMMARY_KEY);
        if (text == null || !replacedRows.isScopeOf(earlier)) {
          continue;
        }
        LoadPiece other = LoadPiece.parse(text);
        if (piece.isOfSameRunAs(other) && replacedRows.overlaps(base, files(), earlier)) {
          throw Fault.permanent(
              ErrorCode.BAD_GROUP,
              String.format(
                  "snapshot %d overwrote the same rows with another piece of this load, which this"
                      + " piece would replace. The table lacks rows until the load is run again. %s",
                  earlier.snapshotId(), LoadPiece.ADVICE));
        }
        if (latest
            && piece.looksLikeSameRunAs(other)
            && replacedRows.overlaps(base, files(), earlier)) {
          warnings.accept(
              String.format(
                  "this overwrite replaces the rows of snapshot %d, whose FlowFiles entered the flow"
                      + " at about the same time. If the two are pieces of one load, only the last"
                      + " is kept: set Group ID and Group Size to commit them together.",
                  earlier.snapshotId()));
        }
        latest = false;
      }
    }

    /** Throws if an overwrite that began after this one has already replaced the same rows. */
    private void refuseIfOvertaken(Table base, BatchSummary summary) {
      for (Snapshot later : summary.laterGroups(base)) {
        if (later.summary().containsKey(BatchSummary.SCOPE)
            && replacedRows.overlaps(base, files(), later)) {
          throw Fault.permanent(
              ErrorCode.OUT_OF_ORDER,
              String.format(
                  "this overwrite began before the one that snapshot %d made of the same rows, and"
                      + " would put older rows in the place of newer. Run its source again if"
                      + " that is what you want.",
                  later.snapshotId()));
        }
      }
    }
  }
}
