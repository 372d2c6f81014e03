package io.icefloe.nifi.commit;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.MoreObjects;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The keys that PutIceberg adds to a snapshot's summary to record which FlowFiles the snapshot
 * holds. The manual calls them the commit marker. One identity fits in the summary itself. Several
 * go into a file, at 16 bytes each, so that the table's metadata does not grow with the batch.
 *
 * <p>A group of fragments has one identity. Since version 2 its members are listed too, in the same
 * way, so that a replay can be told from other rows that come under the group's attributes.
 *
 * <p>Since version 3 the summary holds no value of a row, because old metadata files keep a summary
 * after its snapshot has expired. An overwrite's filter is in a file that goes with the snapshot.
 */
public final class BatchSummary {
  /** The prefix of all these keys. */
  public static final String PREFIX = "nifi.batch.";

  /** Identifies the rows that an overwrite replaced. */
  public static final String SCOPE = PREFIX + "scope";

  static final String ID = PREFIX + "id";
  static final String FILE = PREFIX + "ids-file";
  static final String MEMBERS = PREFIX + "members";
  static final String MEMBERS_FILE = PREFIX + "members-file";
  static final String EARLIEST = PREFIX + "earliest-entry";
  static final String LATEST = PREFIX + "latest-entry";
  private static final String FILTER_FILE = PREFIX + "filter-file";
  private static final String CHECKSUM = "-crc32";
  private static final String VERSION = PREFIX + "version";
  private static final String WRITER = PREFIX + "writer";
  private static final String START = PREFIX + "start";
  private static final String CURRENT_VERSION = "3";
  private static final Set<String> KNOWN_VERSIONS = ImmutableSet.of("1", "2", CURRENT_VERSION);
  private static final int MOST_MEMBERS_IN_SUMMARY = 8;

  private final String writer;
  private final List<InputIdentity> identities;
  private final List<HashCode> members;
  private final @Nullable GroupStart start;
  private final Map<String, String> summary;

  BatchSummary(String writer, CommitRequest request) {
    this.writer = writer;
    this.identities = request.identities;
    this.members = request.members;
    this.start = request.start;
    this.summary = new HashMap<>(request.properties);
    summary.put(VERSION, CURRENT_VERSION);
    summary.put(WRITER, writer);
    if (start != null) {
      summary.put(START, start.toString());
    }
  }

  /** The snapshots of one writer that the table's current rows descend from, newest first. */
  static List<Snapshot> snapshotsOf(String writer, Table table) {
    List<Snapshot> snapshots = new ArrayList<>();
    for (Snapshot ancestor : SnapshotUtil.currentAncestors(table)) {
      Snapshot snapshot = original(table, ancestor);
      if (isBy(writer, snapshot)) {
        if (!KNOWN_VERSIONS.contains(snapshot.summary().get(VERSION))) {
          throw Fault.permanent(
              ErrorCode.UNSUPPORTED,
              "snapshot "
                  + snapshot.snapshotId()
                  + " was written by a newer release of this NAR, and this release cannot tell"
                  + " which FlowFiles it holds. Install the newer release again.");
        }
        snapshots.add(snapshot);
      }
    }
    return snapshots;
  }

  /** A cherry-pick publishes a copy of a snapshot, which lacks these keys but names its source. */
  private static Snapshot original(Table table, Snapshot snapshot) {
    String source = summary(snapshot).get(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP);
    return source == null
        ? snapshot
        : MoreObjects.firstNonNull(table.snapshot(NumberUtils.toLong(source)), snapshot);
  }

  static boolean isBy(String writer, Snapshot snapshot) {
    return writer.equals(summary(snapshot).get(WRITER));
  }

  /** The writers of the table's retained snapshots. */
  public static Set<String> writers(Table table) {
    return Streams.stream(table.snapshots())
        .map(snapshot -> summary(snapshot).get(WRITER))
        .filter(Objects::nonNull)
        .collect(toSet());
  }

  /** Whether an entry is a filter with its values, as the scope was before version 3. */
  public static boolean holdsValues(String key, String value) {
    return key.equals(SCOPE) && value.startsWith("{");
  }

  /** The filter that a snapshot overwrote by, or null if it has none or its file is lost. */
  public static @Nullable String filter(Table table, Snapshot snapshot) {
    Map<String, String> summary = summary(snapshot);
    String file = summary.get(FILTER_FILE);
    if (file == null) {
      return holdsValues(SCOPE, summary.getOrDefault(SCOPE, "")) ? summary.get(SCOPE) : null;
    }
    try {
      byte[] content = Storage.read(table.io(), file);
      return checksum(content).equals(summary.get(FILTER_FILE + CHECKSUM))
          ? new String(content, StandardCharsets.UTF_8)
          : null;
    } catch (RuntimeException e) {
      if (Storage.isMissing(e)) {
        return null;
      }
      throw e;
    }
  }

  static Map<String, String> summary(Snapshot snapshot) {
    return snapshot.summary() == null ? Collections.emptyMap() : snapshot.summary();
  }

  /** The files that a summary refers to. */
  static Set<String> files(Map<String, String> summary) {
    return Stream.of(FILE, MEMBERS_FILE, FILTER_FILE)
        .map(summary::get)
        .filter(Objects::nonNull)
        .collect(toSet());
  }

  /** Whether a file that a summary refers to is as it was written. Version 1 has no checksum. */
  static boolean isIntact(Map<String, String> summary, String file, byte[] content) {
    String checksum =
        summary.get((file.equals(summary.get(FILE)) ? FILE : MEMBERS_FILE) + CHECKSUM);
    return checksum == null
        ? content.length > (file.equals(summary.get(FILE)) ? InputIdentity.BYTES : 0)
            && content.length % InputIdentity.BYTES == 0
        : checksum.equals(checksum(content));
  }

  private static String checksum(byte[] content) {
    return Hashing.crc32().hashBytes(content).toString();
  }

  /** What this batch's summary has under a key, or null. */
  public @Nullable String property(String key) {
    return summary.get(key);
  }

  /** Keeps an overwrite's filter for {@link #laterGroups}, which only ever finds groups. */
  public void keepFilter(Table base, String filter) {
    if (start != null && !summary.containsKey(FILTER_FILE)) {
      write(base, FILTER_FILE, ".filter", filter.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** This writer's earlier snapshots, newest first. */
  public List<Snapshot> earlierBatches(Table base) {
    return snapshotsOf(writer, base);
  }

  /**
   * Adds these keys to {@code update}, writes the files that they name, and commits it to {@code
   * base}.
   */
  public void commit(Table base, SnapshotUpdate<?> update) {
    if (identities.size() == 1) {
      summary.put(ID, identities.get(0).id().toString());
    } else if (!summary.containsKey(FILE)) {
      writeFile(base);
    }
    if (members.size() > MOST_MEMBERS_IN_SUMMARY) {
      if (!summary.containsKey(MEMBERS_FILE)) {
        write(base, MEMBERS_FILE, ".ids", join(members));
      }
    } else if (!members.isEmpty()) {
      summary.put(MEMBERS, HashCode.fromBytes(join(members)).toString());
    }
    summary.forEach(update::set);
    update.commit();
  }

  /** This writer's snapshots of groups that began after this one, newest first. */
  public List<Snapshot> laterGroups(Table base) {
    List<Snapshot> later = new ArrayList<>();
    for (Snapshot snapshot : snapshotsOf(writer, base)) {
      String other = snapshot.summary().get(START);
      if (start != null
          && other != null
          && GroupStart.ORDER.compare(start, GroupStart.parse(other)) < 0) {
        later.add(snapshot);
      }
    }
    return later;
  }

  void deleteFiles(Table table) {
    Storage.discard(table.io(), files(summary));
  }

  private void writeFile(Table table) {
    LongSummaryStatistics dates =
        identities.stream().mapToLong(InputIdentity::entryDate).summaryStatistics();
    summary.put(EARLIEST, Long.toString(dates.getMin()));
    summary.put(LATEST, Long.toString(dates.getMax()));
    write(table, FILE, ".ids", join(Lists.transform(identities, InputIdentity::id)));
  }

  private void write(Table table, String key, String extension, byte[] content) {
    String file = Storage.ownFolder(table) + "/commits/" + UUID.randomUUID() + extension;
    summary.put(key, file);
    summary.put(key + CHECKSUM, checksum(content));
    Storage.write(table.io(), file, content);
  }

  private static byte[] join(List<HashCode> ids) {
    ByteBuffer bytes = ByteBuffer.allocate(ids.size() * InputIdentity.BYTES);
    ids.forEach(id -> bytes.put(id.asBytes()));
    return bytes.array();
  }
}
