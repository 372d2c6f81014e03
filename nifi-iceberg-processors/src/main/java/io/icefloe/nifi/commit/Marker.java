package io.icefloe.nifi.commit;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.compat.Storage;
import io.icefloe.nifi.fault.Fault;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What a snapshot says about the batch that it holds. One identity fits in the summary; several go
 * into a file of 16 bytes each, so that the table's metadata does not grow with the batch.
 */
public final class Marker {
  /** How the summary keys that belong to markers begin. */
  public static final String PREFIX = "nifi.batch.";

  static final String ID = PREFIX + "id";
  static final String FILE = PREFIX + "ids-file";
  static final String EARLIEST = PREFIX + "earliest-entry";
  static final String LATEST = PREFIX + "latest-entry";
  private static final String VERSION = PREFIX + "version";
  private static final String WRITER = PREFIX + "writer";
  private static final String START = PREFIX + "start";
  private static final String CURRENT_VERSION = "1";

  private final String writer;
  private final List<InputIdentity> identities;
  private final @Nullable Start start;
  private final Map<String, String> summary;

  Marker(String writer, LedgerEntry entry) {
    this.writer = writer;
    this.identities = entry.identities;
    this.start = entry.start;
    this.summary = new HashMap<>(entry.properties);
    summary.put(VERSION, CURRENT_VERSION);
    summary.put(WRITER, writer);
    if (start != null) {
      summary.put(START, start.toString());
    }
  }

  /** The snapshots of one writer that the table's current rows descend from, newest first. */
  static List<Snapshot> snapshotsOf(String writer, Table table) {
    List<Snapshot> snapshots = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (writer.equals(summary(snapshot).get(WRITER))) {
        if (!CURRENT_VERSION.equals(snapshot.summary().get(VERSION))) {
          throw Fault.permanent(
              "snapshot "
                  + snapshot.snapshotId()
                  + " was marked by a newer release of this bundle. Install that release again.");
        }
        snapshots.add(snapshot);
      }
    }
    return snapshots;
  }

  static Map<String, String> summary(Snapshot snapshot) {
    return snapshot.summary() == null ? Collections.emptyMap() : snapshot.summary();
  }

  /** Commits {@code update} to {@code base} as this batch. */
  public void commit(Table base, SnapshotUpdate<?> update) {
    if (identities.size() == 1) {
      summary.put(ID, identities.get(0).id().toString());
    } else if (!summary.containsKey(FILE)) {
      writeFile(base);
    }
    summary.forEach(update::set);
    update.commit();
  }

  /** This writer's snapshots of groups that began after this one, newest first. */
  public List<Snapshot> laterGroups(Table base) {
    List<Snapshot> later = new ArrayList<>();
    for (Snapshot snapshot : snapshotsOf(writer, base)) {
      String other = snapshot.summary().get(START);
      if (start != null && other != null && Start.ORDER.compare(start, Start.parse(other)) < 0) {
        later.add(snapshot);
      }
    }
    return later;
  }

  void deleteFile(Table table) {
    String file = summary.remove(FILE);
    if (file != null) {
      Storage.discard(table.io(), ImmutableList.of(file));
    }
  }

  private void writeFile(Table table) {
    ByteBuffer ids = ByteBuffer.allocate(identities.size() * InputIdentity.BYTES);
    identities.forEach(identity -> ids.put(identity.id().asBytes()));
    LongSummaryStatistics dates =
        identities.stream().mapToLong(InputIdentity::entryDate).summaryStatistics();
    String file = Storage.ownFolder(table) + "/commits/" + UUID.randomUUID() + ".ids";
    summary.put(FILE, file);
    summary.put(EARLIEST, Long.toString(dates.getMin()));
    summary.put(LATEST, Long.toString(dates.getMax()));
    Storage.write(table.io(), file, ids.array());
  }
}
