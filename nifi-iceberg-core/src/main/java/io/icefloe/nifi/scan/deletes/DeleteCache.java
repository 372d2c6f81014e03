package io.icefloe.nifi.scan.deletes;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.FieldResolver;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.spill.KeyEncoder;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.TypeUtil;

/**
 * The contents of a scan's delete files, each loaded once, when first needed. Thread-safe.
 *
 * <p>Iceberg 1.1.0's own DeleteFilter loads them again for every data file, which the benchmark's
 * {@code scan-deletes} case measures (see docs/performance.md). Its reader also misses deletes by a
 * binary key, as {@code DeletesTest} shows.
 */
public final class DeleteCache implements Closeable {
  private static final Schema POSITIONS =
      new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);
  private static final int PATH_SPACE = 0;
  private static final int POSITIONS_PER_POSTING = 1024;
  private static final long[] NO_VALUES = {};

  private final Table table;
  private final Function<Set<Integer>, Schema> keySchemas;
  private final DeleteHashTable contents;

  /** Holds every equality-delete key that is a single int or long, whatever its file or column. */
  private final NumberSieve sieve = new NumberSieve();

  private final AtomicInteger numbers = new AtomicInteger(PATH_SPACE);
  private final Map<String, CachedFile> files = new ConcurrentHashMap<>();
  private final Map<List<Integer>, Integer> keySpaces = new ConcurrentHashMap<>();
  private final Map<List<Integer>, Schema> knownSchemas = new ConcurrentHashMap<>();

  /**
   * Uses up to {@code memory} bytes of heap for contents, and a temporary file for the rest. {@code
   * keySchemas} gives the schema in which to read a set of key fields, so that deleted keys have
   * the same types as the keys of data rows.
   */
  public DeleteCache(Table table, Function<Set<Integer>, Schema> keySchemas, long memory) {
    this.table = table;
    this.keySchemas = keySchemas;
    this.contents = new DeleteHashTable(memory);
  }

  /** A cache for {@link #positions} alone. */
  public static DeleteCache forPositions(Table table, long memory) {
    return new DeleteCache(table, ids -> POSITIONS, memory);
  }

  /** What the position deletes and vectors among {@code deletes} remove from a data file. */
  public RowDeletes positions(DataFileTask file, List<DeleteFile> deletes) {
    return load(
        file.path(),
        file.recordCount(),
        deletes.stream()
            .filter(d -> d.content() == FileContent.POSITION_DELETES)
            .collect(toList()));
  }

  /** What {@code deletes} remove from the data file at {@code path}. */
  public RowDeletes load(String path, long recordCount, List<DeleteFile> deletes) {
    BitSet positions = new BitSet();
    LongConsumer deleted =
        position -> {
          // Some imported files have a record count of -1.
          if (position >= 0 && (position < recordCount || recordCount < 0)) {
            positions.set(Math.toIntExact(position));
          }
        };
    BitSet positionFiles = new BitSet();
    Map<List<Integer>, BitSet> keyFiles = new HashMap<>();
    for (DeleteFile delete : deletes) {
      if (DeletionVector.is(delete)) {
        readVector(delete, deleted);
        continue;
      }
      CachedFile file =
          files.computeIfAbsent(delete.path().toString(), p -> new CachedFile(delete));
      file.load();
      if (file.keyIds.isEmpty()) {
        positionFiles.set(file.number);
      } else {
        keyFiles.computeIfAbsent(file.keyIds, ids -> new BitSet()).set(file.number);
      }
    }
    contents.forEachValue(pathKey(path), positionFiles, deleted);
    Map<List<Integer>, Predicate<byte[]>> keys = new HashMap<>();
    keyFiles.forEach(
        (ids, among) -> {
          int space = keySpace(ids);
          keys.put(ids, key -> contents.contains(new DeleteHashTable.Key(space, key), among));
        });
    return new RowDeletes(positions, keys, sieve);
  }

  /** A vector serves one data file only, so it is not kept. */
  private void readVector(DeleteFile delete, LongConsumer action) {
    DeletionVector vector = DeletionVector.of(delete);
    CheckedFile file =
        CheckedFile.listedIn(table, delete.path().toString(), delete.fileSizeInBytes());
    try (SeekableInputStream in = file.newStream()) {
      in.seek(vector.offset);
      byte[] bytes = ByteStreams.toByteArray(ByteStreams.limit(in, vector.length));
      IcebergLibrary.INSTANCE.format3().forEachPosition(delete, bytes, action);
    } catch (IOException | RuntimeException e) {
      throw file.explain(e);
    }
  }

  private Schema keySchema(List<Integer> keyIds) {
    return knownSchemas.computeIfAbsent(keyIds, ids -> keySchemas.apply(new HashSet<>(ids)));
  }

  private int keySpace(List<Integer> keyIds) {
    return keySpaces.computeIfAbsent(keyIds, ids -> numbers.incrementAndGet());
  }

  private static DeleteHashTable.Key pathKey(String path) {
    return new DeleteHashTable.Key(PATH_SPACE, path.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void close() {
    contents.close();
  }

  private final class CachedFile {
    private final int number = numbers.incrementAndGet();
    private final DeleteFile file;
    private final List<Integer> keyIds;
    private boolean loaded;

    CachedFile(DeleteFile file) {
      this.file = file;
      this.keyIds =
          file.content() == FileContent.POSITION_DELETES
              ? Collections.emptyList()
              : ImmutableList.sortedCopyOf(file.equalityFieldIds());
    }

    /**
     * Loads the file once. A failed load can be repeated, because a duplicate delete does no harm.
     */
    synchronized void load() {
      if (loaded) {
        return;
      }
      Schema schema = keyIds.isEmpty() ? POSITIONS : keySchema(keyIds);
      CheckedFile input =
          CheckedFile.listedIn(table, file.path().toString(), file.fileSizeInBytes());
      // Every key column must be in the file. A missing one would be read as null, and the rows
      // that it should delete would come back.
      FileRows stored =
          new FileRows(
                  input, file.format(), file.recordCount(), schema, FieldResolver.forSchema(schema))
              .expectedFields(TypeUtil.indexById(schema.asStruct()).keySet());
      try (CloseableIterable<Record> rows = stored.read()) {
        if (keyIds.isEmpty()) {
          addPositions(rows);
        } else {
          KeyEncoder encoder = KeyEncoder.of(schema, keyIds);
          int space = keySpace(keyIds);
          for (Record row : rows) {
            if (row.size() == 1 && (row.get(0) instanceof Long || row.get(0) instanceof Integer)) {
              sieve.add(((Number) row.get(0)).longValue());
            }
            contents.add(new DeleteHashTable.Key(space, encoder.encode(row)), number, NO_VALUES, 0);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      loaded = true;
    }

    private void addPositions(Iterable<Record> rows) {
      long[] run = new long[POSITIONS_PER_POSTING];
      PeekingIterator<Record> deletes = Iterators.peekingIterator(rows.iterator());
      while (deletes.hasNext()) {
        Object path = deletes.peek().get(0);
        int count = 0;
        while (count < run.length && deletes.hasNext() && deletes.peek().get(0).equals(path)) {
          run[count++] = (Long) deletes.next().get(1);
        }
        contents.add(pathKey(path.toString()), number, run, count);
      }
    }
  }
}
