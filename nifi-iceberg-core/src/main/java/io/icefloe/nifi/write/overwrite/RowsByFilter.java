package io.icefloe.nifi.write.overwrite;

import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles;
import io.icefloe.nifi.write.StoredFiles.Stored;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/**
 * Replaces the rows that match a filter. A file that also holds other rows is rewritten without the
 * matching ones. Iceberg's own overwrite by filter refuses such a file.
 */
final class RowsByFilter implements ReplacedRows {
  private final RowFilter filter;
  private final String signature;
  private final String hash;
  private final Schema schema;

  RowsByFilter(FilterText text, Schema schema) {
    this.filter = text.filter();
    this.signature = text.text();
    this.hash = text.hash();
    this.schema = schema;
  }

  @Override
  public String signature() {
    return signature;
  }

  @Override
  public void record(Table base, BatchSummary summary, SnapshotUpdate<?> operation) {
    operation.set(BatchSummary.SCOPE, hash);
    summary.keepFilter(base, signature);
  }

  /** Before version 3, the summary held the filter itself. */
  @Override
  public boolean isScopeOf(Snapshot snapshot) {
    return StringUtils.equalsAny(snapshot.summary().get(BatchSummary.SCOPE), hash, signature);
  }

  @Override
  public String explain(Table table) {
    return String.format(
        "the rows where %s, which may be in %d data files",
        filter.describe(), plan(table).files().size());
  }

  @Override
  public ChangeSink guard(ChangeSink sink) {
    Predicate<Record> matchesFilter = filter.over(schema);
    String reason = "the row is outside Overwrite Filter (" + filter.describe() + ")";
    return ChangeSink.rows(
        row -> {
          if (!matchesFilter.test(row)) {
            throw new BadRecord(null, reason);
          }
          sink.put(row, null);
        });
  }

  @Override
  public Replacement replacement(WriteOptions options) {
    return new FileRewrite(options);
  }

  /** True if a stored row or a new one is within both filters. */
  @Override
  public boolean overlaps(Table base, List<DataFile> files, Snapshot later) {
    String text = isScopeOf(later) ? null : BatchSummary.filter(base, later);
    RowFilter other = text == null ? null : FilterText.parse(text, schema);
    if (other == null) {
      return true;
    }
    Predicate<Record> inOther = other.over(schema);
    try (RowReader reader = new RowReader(base, schema, filter)) {
      Predicate<DataFileTask> holdsOne = task -> Closing.anyMatch(reader.read(task), inOther);
      return plan(base).files().stream().map(Stored::part).anyMatch(holdsOne)
          || files.stream().map(file -> DataFileTask.uncommitted(base, file)).anyMatch(holdsOne);
    }
  }

  private StoredFiles plan(Table table) {
    return StoredFiles.plan(
        table, filter.pruning(), task -> filter.matchesEveryRow(task.file(), task.spec()));
  }

  /** Drops the files that match entirely, and rewrites those that match in part. */
  private final class FileRewrite implements Replacement {
    private final WriteOptions options;
    private @Nullable FileChanges changes;

    FileRewrite(WriteOptions options) {
      this.options = options;
    }

    @Override
    public SnapshotUpdate<?> operation(Table base, List<DataFile> files) {
      StoredFiles stored = plan(base);
      if (changes == null || !changes.holdFor(base, stored)) {
        abort();
        changes = new FileChanges(base, options, stored);
        rewriteFiles(base, stored, changes);
      }
      OverwriteFiles overwrite = changes.overwrite(base);
      files.forEach(overwrite::addFile);
      return overwrite;
    }

    @Override
    public void abort() {
      if (changes != null) {
        changes.abort();
      }
    }

    private void rewriteFiles(Table base, StoredFiles stored, FileChanges into) {
      Predicate<Record> matchesFilter = filter.over(schema);
      try (RowReader matching =
              RowReader.forRewrite(base, new Schema(schema.columns().get(0)), filter);
          RowReader all = RowReader.forRewrite(base, RowLineage.schema(base), RowFilter.ALL)) {
        for (Stored file : stored.files()) {
          if (file.isWhole()) {
            into.remove(file.file());
          } else if (Closing.anyMatch(matching.read(file.part()), row -> true)) {
            into.remove(file.file());
            Closing.forEach(
                all.read(file.part()),
                row -> {
                  if (!matchesFilter.test(row)) {
                    into.keep(row);
                  }
                });
          }
        }
      }
      into.finish();
    }
  }
}
