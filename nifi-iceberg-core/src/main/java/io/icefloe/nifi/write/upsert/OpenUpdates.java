package io.icefloe.nifi.write.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.spill.RowCodec;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Carries an update of two halves from one batch to the next. A batch may end with the delete,
 * which cannot be told from a real one and so is committed. Its snapshot's summary then says where
 * the parent snapshot has the deleted row, and the next batch reads the row from there. The summary
 * holds no value, so a row that really was deleted can still be erased.
 *
 * <p>The stored text is a version, the hash of the link, and one of: {@code none} if there was no
 * row; {@code lost} if the parent does not have it; or the hash of a data file's path, a position,
 * and the ids of the columns in which the deleted row differed from that one.
 */
final class OpenUpdates {
  static final String PROPERTY = BatchSummary.PREFIX + "open-update";

  /** The link of an UPDATE_BEFORE that was left unpaired before the end of its batch. */
  private static final String LEFT_BEHIND = "=";

  /**
   * The text for a batch that left an UPDATE_BEFORE without its second half, but not at its end.
   */
  static final String UNPAIRED = text(LEFT_BEHIND, OpenUpdates.LOST);

  /** Not a stored link. It finds any UPDATE_BEFORE that was left unpaired, however long ago. */
  private static final String EVER = "*";

  private static final String VERSION = "1";
  private static final String NO_ROW = "none";
  private static final String LOST = "lost";

  private final Table table;
  private final RowCodec codec;
  private final Supplier<Map<String, Snapshot>> byLink;
  private final Supplier<byte[]> lastKey;

  OpenUpdates(Table table, KeyLayout layout, BatchSummary summary) {
    this.table = table;
    this.codec = new RowCodec(table.schema());
    this.byLink = Suppliers.memoize(() -> index(summary.earlierBatches(table)));
    this.lastKey = Suppliers.memoize(() -> readLastKey(layout));
  }

  /**
   * The text for the delete that ends this batch.
   *
   * @param deleted what the delete removed
   * @param stored what its key had before the batch, at {@code address} in {@code files}
   */
  String describe(
      String link,
      KeyState deleted,
      KeyState stored,
      @Nullable byte[] address,
      List<Stored> files) {
    if (!deleted.hasRow || address == null) {
      return text(link, deleted.hasRow ? LOST : NO_ROW);
    }
    ByteBuffer parts = ByteBuffer.wrap(address);
    StringJoiner place = new StringJoiner(",");
    place.add(hash(files.get(parts.getInt()).part().path())).add(Long.toString(parts.getLong()));
    Record last = codec.decode(deleted.row);
    Record first = codec.decode(stored.row);
    for (NestedField column : table.schema().columns()) {
      if (!Objects.deepEquals(last.getField(column.name()), first.getField(column.name()))) {
        place.add(Integer.toString(column.fieldId()));
      }
    }
    return text(link, place.toString());
  }

  /** Whether an earlier batch ended with a delete that has this link. */
  boolean has(String link) {
    return byLink.get().containsKey(hash(link));
  }

  /** The link of an UPDATE_BEFORE that the last batch left unpaired, or null if it left none. */
  @Nullable
  String lastUnpaired() {
    if (has(PartialChange.ADJACENT)) {
      return PartialChange.ADJACENT;
    }
    return has(LEFT_BEHIND) ? LEFT_BEHIND : null;
  }

  boolean everUnpaired() {
    return has(EVER);
  }

  /** Whether the last batch ended with an UPDATE_BEFORE that deleted a stored row of this key. */
  boolean endedWith(byte[] key) {
    return Arrays.equals(lastKey.get(), key);
  }

  /**
   * What the delete with this link removed, or null if what {@code change} lacks cannot be read.
   */
  @Nullable
  KeyState deletedRow(String link, KeyChange change) {
    Snapshot snapshot = requireNonNull(byLink.get().get(hash(link)));
    List<String> parts = parts(snapshot);
    if (change.present == null || parts.get(2).equals(NO_ROW)) {
      return KeyState.NO_ROW;
    }
    Record row = codec.decode(change.row);
    for (String id : Iterables.skip(parts, 4)) {
      NestedField column = table.schema().findField(Integer.parseInt(id));
      if (column != null && RowMerger.lacks(column, row.getField(column.name()), change.present)) {
        return null;
      }
    }
    return storedRow(snapshot);
  }

  private byte[] readLastKey(KeyLayout layout) {
    String link = lastUnpaired();
    KeyState row = link == null ? null : storedRow(requireNonNull(byLink.get().get(hash(link))));
    return row == null ? new byte[0] : layout.key(codec.decode(row.row));
  }

  /** The row of the parent snapshot that the summary points to, or null if there is none. */
  private @Nullable KeyState storedRow(Snapshot snapshot) {
    List<String> parts = parts(snapshot);
    Snapshot parent = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
    return parent == null || parts.size() < 4
        ? null
        : read(parent, parts.get(2), Long.parseLong(parts.get(3)));
  }

  private @Nullable KeyState read(Snapshot snapshot, String pathHash, long position) {
    Schema projection = RowPosition.after(table.schema().columns());
    KeyState[] found = {null};
    try (RowReader reader = RowReader.forRewrite(table, projection, RowFilter.ALL)) {
      Closing.forEach(
          FilePlanner.files(table, snapshot, table.schema(), Expressions.alwaysTrue()),
          file -> {
            if (hash(file.file().path()).equals(pathHash)) {
              VectorizedReader.forEach(
                  reader,
                  DataFileTask.of(file),
                  row -> {
                    if (row.get(projection.columns().size() - 1, Long.class) == position) {
                      found[0] =
                          new KeyState(false, true, KeyLayout.NO_SEQUENCE, codec.encode(row));
                    }
                  });
            }
          });
    }
    return found[0];
  }

  /**
   * An UPDATE_BEFORE counts for the very next batch alone. Of a delete that was delivered several
   * times, the first that found a row counts.
   */
  private static Map<String, Snapshot> index(List<Snapshot> newestFirst) {
    Map<String, Snapshot> index = new HashMap<>();
    for (int age = 0; age < newestFirst.size(); age++) {
      Snapshot snapshot = newestFirst.get(age);
      if (snapshot.summary().containsKey(PROPERTY)) {
        List<String> parts = parts(snapshot);
        String link = parts.get(1);
        boolean isUpdateBefore =
            link.equals(hash(PartialChange.ADJACENT)) || link.equals(hash(LEFT_BEHIND));
        if (isUpdateBefore) {
          index.put(hash(EVER), snapshot);
        }
        if (isUpdateBefore ? age == 0 : !index.containsKey(link) || !parts.get(2).equals(NO_ROW)) {
          index.put(link, snapshot);
        }
      }
    }
    return index;
  }

  private static List<String> parts(Snapshot snapshot) {
    List<String> parts = Splitter.on(',').splitToList(snapshot.summary().get(PROPERTY));
    if (!parts.get(0).equals(VERSION)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "snapshot "
              + snapshot.snapshotId()
              + " was written by a newer release of this NAR. Install the newer release again.");
    }
    return parts;
  }

  private static String text(String link, String place) {
    return String.join(",", VERSION, hash(link), place);
  }

  private static String hash(CharSequence text) {
    return Hashing.murmur3_128().hashString(text, UTF_8).toString();
  }
}
