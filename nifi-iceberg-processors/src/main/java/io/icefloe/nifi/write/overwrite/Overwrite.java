package io.icefloe.nifi.write.overwrite;

import io.icefloe.nifi.commit.Marker;
import io.icefloe.nifi.compat.BinaryPartitions;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.FileBatch;
import io.icefloe.nifi.write.FileIntent;
import io.icefloe.nifi.write.files.WriteOptions;
import java.time.ZoneId;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;

/** Replaces the rows that are in a scope at the moment of the commit. */
public final class Overwrite implements FileIntent {
  private final Scope scope;
  private final EmptyOverwrite whenEmpty;

  private Overwrite(Scope scope, EmptyOverwrite whenEmpty) {
    this.scope = scope;
    this.whenEmpty = whenEmpty;
  }

  public static Overwrite table(EmptyOverwrite whenEmpty) {
    return new Overwrite(new TableScope(), whenEmpty);
  }

  public static Overwrite partitions(EmptyOverwrite whenEmpty) {
    return new Overwrite(new PartitionScope(), whenEmpty);
  }

  public static Overwrite matching(
      String filter,
      Schema schema,
      Function<String, String> bindings,
      ZoneId zone,
      EmptyOverwrite whenEmpty) {
    FilterText text = new FilterText(filter, schema, bindings, zone);
    return new Overwrite(new FilterScope(text, schema), whenEmpty);
  }

  @Override
  public String signature() {
    return "overwrite " + scope.signature();
  }

  @Override
  public String explain(Table table) {
    BinaryPartitions.checkRewritable(table);
    return "Each batch replaces " + scope.explain(table) + ".";
  }

  @Override
  public ChangeSink guard(ChangeSink sink, Table table, WriteOptions options) {
    return scope.guard(FileIntent.super.guard(sink, table, options));
  }

  @Override
  public FileBatch begin(Table table, WriteOptions options) {
    return new OverwriteBatch(table, options);
  }

  private final class OverwriteBatch extends FileBatch {
    private final Scope.Replacement replacement;

    OverwriteBatch(Table table, WriteOptions options) {
      super(table, options);
      this.replacement = scope.replacement(options);
    }

    @Override
    protected void apply(Table base, Marker marker) {
      if (files().isEmpty()) {
        whenEmpty.requireAllowed();
        if (whenEmpty == EmptyOverwrite.SKIP) {
          return;
        }
      }
      BinaryPartitions.checkRewritable(base);
      requireSameShape(base);
      refuseIfOvertaken(base, marker);
      SnapshotUpdate<?> operation = replacement.operation(base, files());
      if (operation != null) {
        operation.set(Scope.SUMMARY_KEY, scope.signature());
        marker.commit(base, operation);
      }
    }

    @Override
    protected void deleteFiles() {
      super.deleteFiles();
      replacement.abort();
    }

    private void refuseIfOvertaken(Table base, Marker marker) {
      for (Snapshot later : marker.laterGroups(base)) {
        if (later.summary().containsKey(Scope.SUMMARY_KEY)
            && scope.overlaps(base, files(), later)) {
          throw Fault.permanent(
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
