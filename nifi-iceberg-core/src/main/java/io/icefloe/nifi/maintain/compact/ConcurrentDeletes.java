package io.icefloe.nifi.maintain.compact;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.deletes.DeleteCache;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.Specs;
import io.icefloe.nifi.write.files.DeleteWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/**
 * The deletes that other writers committed against the inputs of a rewrite after those were read.
 */
final class ConcurrentDeletes {
  private static final long CACHE_MEMORY = 16L << 20;
  private static final Schema POSITION = RowPosition.after(ImmutableList.of());

  final FileGroupRewrite rewrite;
  private final List<List<DeleteFile>> byInput;

  private ConcurrentDeletes(FileGroupRewrite rewrite, List<List<DeleteFile>> byInput) {
    this.rewrite = rewrite;
    this.byInput = byInput;
  }

  /**
   * Compares the inputs as they were read with what they are now. Returns null if the rewrite is
   * void: an input has left the table or has been given row ids, or a delete that was folded in has
   * been rolled back.
   *
   * @param now each live input, by its path
   */
  static @Nullable ConcurrentDeletes of(
      FileGroupRewrite rewrite, Table base, Map<String, DataFileTask> now) {
    List<List<DeleteFile>> byInput = new ArrayList<>();
    for (RewriteInput input : rewrite.inputs) {
      DataFileTask current = now.get(input.part.path());
      if (current == null
          || !Objects.equals(current.firstRowId(), input.part.firstRowId())
          || !keepsDeletes(base, input.part, current)) {
        return null;
      }
      Set<String> folded = identities(input.part.deletes());
      byInput.add(
          matching(current.deletes(), delete -> !folded.contains(DeletionVector.identity(delete))));
    }
    return new ConcurrentDeletes(rewrite, byInput);
  }

  /** Whether the rows that were deleted when a file was read are still deleted. */
  private static boolean keepsDeletes(Table base, DataFileTask read, DataFileTask now) {
    Set<String> current = identities(now.deletes());
    List<DeleteFile> gone =
        matching(read.deletes(), delete -> !current.contains(DeletionVector.identity(delete)));
    if (gone.isEmpty()) {
      return true;
    }
    if (gone.stream().anyMatch(ConcurrentDeletes::isEquality)
        || now.deletes().stream().noneMatch(DeletionVector::is)) {
      return false;
    }
    // A new deletion vector replaces the earlier position deletes, but so does an old one after a
    // rollback.
    try (DeleteCache cache = DeleteCache.forPositions(base, CACHE_MEMORY)) {
      return !cache.positions(read, gone).mayExceed(cache.positions(now, now.deletes()));
    }
  }

  /** The paths of the equality deletes among them. */
  Set<String> equalityDeletes() {
    return byInput.stream()
        .flatMap(deletes -> identities(matching(deletes, ConcurrentDeletes::isEquality)).stream())
        .collect(toSet());
  }

  static boolean isEquality(DeleteFile delete) {
    return delete.content() == FileContent.EQUALITY_DELETES;
  }

  /**
   * Writes position deletes against the new files, for the rows that the chosen deletes remove from
   * the old ones.
   */
  void carryOver(Predicate<DeleteFile> chosen, Table base, DeleteWriter writer) {
    if (byInput.stream().flatMap(List::stream).noneMatch(chosen)) {
      return;
    }
    LongPredicate[] deleted = new LongPredicate[byInput.size()];
    try (RowReader reader = new RowReader(base, POSITION, RowFilter.ALL);
        DeleteCache positions = DeleteCache.forPositions(base, CACHE_MEMORY)) {
      for (int i = 0; i < deleted.length; i++) {
        deleted[i] =
            deletedPositions(
                rewrite.inputs.get(i), matching(byInput.get(i), chosen), reader, positions);
      }
    }
    Map<String, DataFile> outputs =
        Maps.uniqueIndex(rewrite.outputs(), file -> file.path().toString());
    rewrite.origins.forEach(
        (input, inputPosition, output, outputPosition) -> {
          if (deleted[input].test(inputPosition)) {
            DataFile file = Objects.requireNonNull(outputs.get(output));
            writer.position(
                Specs.of(base, file.specId()), file.partition(), output, outputPosition);
          }
        });
  }

  /** Only equality deletes make it necessary to read the input again. */
  private static LongPredicate deletedPositions(
      RewriteInput input, List<DeleteFile> deletes, RowReader reader, DeleteCache positions) {
    if (deletes.stream().noneMatch(ConcurrentDeletes::isEquality)) {
      return positions.positions(input.part, deletes)::deletesPosition;
    }
    BitSet found = new BitSet();
    Closing.forEach(
        reader.readDeletedBy(input.part, deletes),
        row -> found.set(Math.toIntExact((Long) row.get(0))));
    return position -> found.get(Math.toIntExact(position));
  }

  private static List<DeleteFile> matching(List<DeleteFile> deletes, Predicate<DeleteFile> test) {
    return deletes.stream().filter(test).collect(toList());
  }

  private static Set<String> identities(List<DeleteFile> deletes) {
    return deletes.stream().map(DeletionVector::identity).collect(toSet());
  }
}
