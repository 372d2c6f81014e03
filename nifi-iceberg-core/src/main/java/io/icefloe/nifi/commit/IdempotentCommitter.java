package io.icefloe.nifi.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * Makes sure that one PutIceberg, called the writer here, commits each FlowFile or group to a table
 * at most once. The record of what it has committed is the {@link BatchSummary} in each snapshot,
 * so it is as durable as the rows themselves, and goes with them when a branch is made or
 * published.
 */
public final class IdempotentCommitter {
  /**
   * Older snapshots are searched only if their entry dates cover the FlowFile's. This many recent
   * ones always are, because a FlowFile that is made anew after a crash has a later entry date.
   */
  private static final int RECENT_SNAPSHOTS = 100;

  private static final long CACHED_BYTES = 32L << 20;

  /**
   * What each cached file is charged beyond its size, which keeps many small files from piling up.
   */
  private static final int CACHED_FILE_COST = 32 << 10;

  /**
   * Aborts a commit because another task or node has committed part of the batch since the caller
   * looked.
   */
  public static final class AlreadyCommitted extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final String writer;
  private final AppliedScans scans;
  private final Cache<String, byte[]> files =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(CACHED_BYTES)
          .<String, byte[]>weigher((path, ids) -> ids.length + CACHED_FILE_COST)
          .expireAfterAccess(Duration.ofMinutes(10))
          .build();

  public IdempotentCommitter(String writer, AppliedScans scans) {
    this.writer = writer;
    this.scans = scans;
  }

  /**
   * The files that a snapshot's {@link BatchSummary} names. They must live as long as the snapshot
   * does.
   */
  public static Set<String> files(Snapshot snapshot) {
    return BatchSummary.files(BatchSummary.summary(snapshot));
  }

  public String writer() {
    return writer;
  }

  public AppliedScans scans() {
    return scans;
  }

  /** Maps those of the identities that are committed to their snapshots' ids. */
  public Map<HashCode, Long> find(Table table, List<InputIdentity> identities) {
    Set<HashCode> wanted = new HashSet<>();
    NavigableSet<Long> dates = new TreeSet<>();
    for (InputIdentity identity : identities) {
      wanted.add(identity.id());
      dates.add(identity.entryDate());
    }
    Map<HashCode, Long> found = new HashMap<>();
    int age = 0;
    for (Snapshot snapshot : BatchSummary.snapshotsOf(writer, table)) {
      for (HashCode id : among(wanted, ids(table, snapshot, dates, age++ < RECENT_SNAPSHOTS))) {
        found.put(id, snapshot.snapshotId());
      }
    }
    return found;
  }

  /** Whether the snapshot of a group lists its members, which a summary of version 1 does not. */
  public static boolean listsMembers(Snapshot snapshot) {
    Map<String, String> summary = BatchSummary.summary(snapshot);
    return summary.containsKey(BatchSummary.MEMBERS)
        || summary.containsKey(BatchSummary.MEMBERS_FILE);
  }

  /** Whether a snapshot that lists its group's members has any of these among them. */
  public boolean hasMember(Table table, Snapshot snapshot, Set<HashCode> wanted) {
    String file = snapshot.summary().get(BatchSummary.MEMBERS_FILE);
    byte[] members =
        file == null
            ? HashCode.fromString(snapshot.summary().get(BatchSummary.MEMBERS)).asBytes()
            : read(table, snapshot, file, true);
    return !among(wanted, members).isEmpty();
  }

  /**
   * Commits a batch unless any of it is committed already, and returns the new snapshot's id, or
   * null if the batch changed nothing. Fails as {@link Committer#commit} does.
   *
   * @param change commits at most one snapshot to the table that it is given, through {@link
   *     BatchSummary#commit}
   */
  public @Nullable Long commit(
      Committer committer,
      Table table,
      CommitRequest request,
      BiConsumer<Table, BatchSummary> change) {
    BatchSummary summary = new BatchSummary(writer, request);
    Snapshot[] before = new Snapshot[1];
    Snapshot after;
    try {
      after =
          committer
              .commit(
                  base -> {
                    if (!find(base, request.identities).isEmpty()) {
                      throw new AlreadyCommitted();
                    }
                    before[0] = base.currentSnapshot();
                    scans.record(base, request.scans, () -> change.accept(base, summary));
                  })
              .currentSnapshot();
    } catch (CommitStateUnknownException unknown) {
      throw unknown;
    } catch (RuntimeException e) {
      summary.deleteFiles(table);
      throw e;
    }
    return after == null || after.equals(before[0]) ? null : after.snapshotId();
  }

  private static List<HashCode> among(Set<HashCode> wanted, byte[] ids) {
    List<HashCode> found = new ArrayList<>();
    for (int at = 0; at < ids.length; at += InputIdentity.BYTES) {
      HashCode id = HashCode.fromBytes(Arrays.copyOfRange(ids, at, at + InputIdentity.BYTES));
      if (wanted.contains(id)) {
        found.add(id);
      }
    }
    return found;
  }

  private byte[] ids(Table table, Snapshot snapshot, NavigableSet<Long> dates, boolean recent) {
    Map<String, String> summary = snapshot.summary();
    String file = summary.get(BatchSummary.FILE);
    if (file == null) {
      return HashCode.fromString(summary.get(BatchSummary.ID)).asBytes();
    }
    Long date = dates.ceiling(Long.valueOf(summary.get(BatchSummary.EARLIEST)));
    boolean covered = date != null && date <= Long.parseLong(summary.get(BatchSummary.LATEST));
    return covered || recent ? read(table, snapshot, file, covered) : new byte[0];
  }

  /**
   * Reads a file of identities. One that is gone or damaged counts as empty, unless it is {@code
   * needed} to decide whether this FlowFile is a replay.
   */
  private byte[] read(Table table, Snapshot snapshot, String file, boolean needed) {
    byte[] ids = files.getIfPresent(file);
    if (ids != null) {
      return ids;
    }
    try {
      ids = Storage.read(table.io(), file);
    } catch (RuntimeException e) {
      if (!Storage.isMissing(e)) {
        throw e;
      }
    }
    if (ids != null && BatchSummary.isIntact(snapshot.summary(), file, ids)) {
      files.put(file, ids);
      return ids;
    }
    if (needed) {
      throw Fault.permanent(
          ErrorCode.DAMAGED,
          String.format(
              "%s is %s, so it is unknown whether snapshot %d already holds this FlowFile."
                  + " Check whether the table has the FlowFile's rows. To write them anyway, expire that snapshot (table version) with MaintainIceberg.",
              file, ids == null ? "gone" : "damaged", snapshot.snapshotId()));
    }
    return new byte[0];
  }
}
