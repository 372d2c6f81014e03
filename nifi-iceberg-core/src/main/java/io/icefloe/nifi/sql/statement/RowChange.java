package io.icefloe.nifi.sql.statement;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.filter.Assignment;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.verify.WriteChecks;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles;
import io.icefloe.nifi.write.StoredFiles.Stored;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.upsert.RowRemover;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Writes the files that delete or update the rows which match a filter. It is asked again for each
 * try at the commit, with the table as it then is.
 *
 * <p>A later try reads only the files that are new or have new deletes. It keeps what was written
 * if the files with matching rows are the same, so that a long DELETE can finish beside a writer
 * that appends other rows all the time.
 */
final class RowChange {
  private static final long MEMORY = 64L << 20;
  private static final WriteOptions OPTIONS = new WriteOptions(null, null, MEMORY);
  private static final Schema POSITION = RowPosition.after(ImmutableList.of());

  private final Runnable cancelCheck;
  private final Map<HashCode, Boolean> hasMatch = new HashMap<>();
  private List<Object> shape = ImmutableList.of();
  private Set<HashCode> changedFiles = ImmutableSet.of();
  private @Nullable FileChanges changes;
  private long rows;

  RowChange(Runnable cancelCheck) {
    this.cancelCheck = cancelCheck;
  }

  /** Throws what would stop the change, and returns how many data files may hold a match. */
  static int check(Table table, RowFilter filter, boolean updates) {
    boolean mergeOnRead = mergesOnRead(table, updates);
    if (!mergeOnRead) {
      BinaryPartitions.checkRewritable(table);
    }
    WriteChecks.requireWritable(table, OPTIONS, mergeOnRead);
    return plan(table, filter).files().size();
  }

  /** Counts the matching rows, and writes nothing. */
  long count(Table table, RowFilter filter) {
    try (RowReader reader = RowReader.forRewrite(table, POSITION, filter)) {
      return plan(table, filter).files().stream().mapToLong(file -> count(file, reader)).sum();
    }
  }

  /** How many rows the last {@link #operation} changes. */
  long rows() {
    return rows;
  }

  /** Returns null if no row matches. Without assignments, the rows are deleted. */
  @Nullable
  SnapshotUpdate<?> operation(Table base, RowFilter filter, List<Assignment> assignments) {
    List<Object> newShape =
        ImmutableList.of(base.schema().schemaId(), base.spec().specId(), FormatVersions.of(base));
    if (!newShape.equals(shape)) {
      abort();
      hasMatch.clear();
      shape = newShape;
    }
    StoredFiles stored = plan(base, filter);
    List<Stored> matching = matching(base, stored, filter);
    if (matching.isEmpty()) {
      return null;
    }
    Set<HashCode> files = matching.stream().map(Stored::fingerprint).collect(toSet());
    FileChanges written = changes;
    if (written == null || !files.equals(changedFiles)) {
      abort();
      written = new FileChanges(base, OPTIONS, stored);
      changes = written;
      changedFiles = files;
      rows = 0;
      write(base, matching, filter, assignments, written);
    }
    if (filter.equals(RowFilter.ALL) && assignments.isEmpty()) {
      // This also removes the delete files, which can hold the keys of deleted rows.
      return base.newDelete().deleteFromRowFilter(Expressions.alwaysTrue());
    }
    return written.operation(base);
  }

  /** Deletes the files that were written. */
  void abort() {
    if (changes != null) {
      changes.abort();
      changes = null;
    }
  }

  private static StoredFiles plan(Table table, RowFilter filter) {
    return StoredFiles.plan(
        table, filter.pruning(), task -> filter.matchesEveryRow(task.file(), task.spec()));
  }

  private List<Stored> matching(Table base, StoredFiles stored, RowFilter filter) {
    List<Stored> matching = new ArrayList<>();
    try (RowReader reader = RowReader.forRewrite(base, POSITION, filter)) {
      for (Stored file : stored.files()) {
        cancelCheck.run();
        if (hasMatch.computeIfAbsent(
            file.fingerprint(),
            unused ->
                isAllLiveAndMatching(file)
                    || Closing.anyMatch(reader.read(file.part()), row -> true))) {
          matching.add(file);
        }
      }
    }
    return matching;
  }

  private void write(
      Table base,
      List<Stored> files,
      RowFilter filter,
      List<Assignment> assignments,
      FileChanges into) {
    boolean updates = !assignments.isEmpty();
    // One snapshot cannot both remove data files and add delete files in every release of Iceberg.
    boolean mergeOnRead =
        mergesOnRead(base, updates) && (updates || !files.stream().allMatch(Stored::isWhole));
    if (!mergeOnRead) {
      BinaryPartitions.checkRewritable(base);
    }
    Schema read = updates ? RowPosition.after(RowLineage.schema(base).columns()) : POSITION;
    Consumer<Record> onMatch = updates ? updater(base, assignments, into) : row -> {};
    try (RowReader reader = RowReader.forRewrite(base, read, filter);
        RowRemover remover = new RowRemover(base, files, mergeOnRead, MEMORY)) {
      for (Stored file : remover.files()) {
        cancelCheck.run();
        if (file.isWhole() && !mergeOnRead && !updates) {
          rows += count(file, reader);
          into.remove(file.file());
          continue;
        }
        try (CloseableIterable<Record> matches = reader.read(file.part())) {
          remover.remove(file, positions(matches.iterator(), onMatch), into);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    into.finish();
  }

  /** The positions of the rows, each of which is counted and handed on as it is reached. */
  private PrimitiveIterator.OfLong positions(Iterator<Record> matches, Consumer<Record> onMatch) {
    return new PrimitiveIterator.OfLong() {
      @Override
      public boolean hasNext() {
        return matches.hasNext();
      }

      @Override
      public long nextLong() {
        Record row = matches.next();
        rows++;
        onMatch.accept(row);
        return row.get(row.size() - 1, Long.class);
      }
    };
  }

  /** Writes the new version of a row, in whichever partition it now belongs, with its row id. */
  private static Consumer<Record> updater(
      Table base, List<Assignment> assignments, FileChanges into) {
    GenericRecord empty = GenericRecord.create(base.schema());
    boolean hasLineage = FormatVersions.isFormat3(base);
    return stored -> {
      Record row = empty.copy();
      for (int i = 0; i < row.size(); i++) {
        row.set(i, stored.get(i));
      }
      assignments.forEach(assignment -> assignment.applyTo(row));
      assignments.forEach(assignment -> assignment.requireWhole(row));
      into.add(row, hasLineage ? stored.get(row.size(), Long.class) : null);
    };
  }

  private long count(Stored file, RowReader reader) {
    cancelCheck.run();
    if (isAllLiveAndMatching(file)) {
      return file.file().recordCount();
    }
    long[] count = {0};
    Closing.forEach(reader.read(file.part()), row -> count[0]++);
    return count[0];
  }

  private static boolean isAllLiveAndMatching(Stored file) {
    return file.isWhole() && file.part().deletes().isEmpty() && file.file().recordCount() > 0;
  }

  /** Follows the same table properties as Spark. Format 1 has no delete files. */
  private static boolean mergesOnRead(Table table, boolean updates) {
    String key = updates ? TableProperties.UPDATE_MODE : TableProperties.DELETE_MODE;
    return FormatVersions.of(table) > 1
        && "merge-on-read".equalsIgnoreCase(table.properties().get(key));
  }
}
