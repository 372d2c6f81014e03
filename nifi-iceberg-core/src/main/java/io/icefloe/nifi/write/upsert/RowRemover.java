package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.util.List;
import java.util.PrimitiveIterator;
import org.apache.iceberg.Table;

/** Takes rows out of data files as an upsert does, for a caller that has found their positions. */
public final class RowRemover implements AutoCloseable {
  private final List<Stored> files;
  private final LookedUpDeletes strategy;

  /** Writes position deletes if {@code mergeOnRead}, and otherwise rewrites the files. */
  public RowRemover(Table table, List<Stored> files, boolean mergeOnRead, long memory) {
    this.files = mergeOnRead ? PositionDeletes.inOrder(table, files) : files;
    this.strategy =
        mergeOnRead
            ? new PositionDeletes(table, this.files, memory)
            : new CopyOnWrite(table, files, memory);
  }

  /** The files, in the order in which to pass them to {@link #remove}. */
  public List<Stored> files() {
    return files;
  }

  /** Removes one or more rows of a file. Their positions ascend. */
  public void remove(Stored file, PrimitiveIterator.OfLong positions, FileChanges changes) {
    strategy.remove(file, positions, changes);
  }

  @Override
  public void close() {
    strategy.close();
  }
}
