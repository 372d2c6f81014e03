package io.icefloe.nifi.scan.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.keyrange.KeyDistribution;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.ScanTask;
import io.icefloe.nifi.scan.state.VersionedJson;
import java.math.RoundingMode;
import java.util.List;
import org.apache.iceberg.expressions.Expressions;

/**
 * The splits of a {@link BoundScan}. A plan grows with the table, so it is never stored. The same
 * request and snapshot always give the same plan, which lets an interrupted scan make it again.
 */
public final class ScanPlan {
  public static final int MAX_RANGES = 10_000;
  private static final int MAX_FRAGMENTS = 10_000_000;

  /**
   * When Split Count is unset, the number of key ranges is lowered until an average split touches
   * about this many, since each range that it touches costs a FlowFile.
   */
  private static final int RANGES_PER_SPLIT = 16;

  private final BoundScan scan;
  private final List<Split> splits;
  private final List<Long> skipped;
  private final int fileCount;

  private ScanPlan(BoundScan scan, List<Split> splits, List<Long> skipped, int fileCount) {
    this.scan = scan;
    this.splits = splits;
    this.skipped = skipped;
    this.fileCount = fileCount;
  }

  public static ScanPlan of(BoundScan scan, RateLimiter limiter) {
    FileLister lister = new FileLister(scan, scan.filter.pruning(), limiter);
    List<ListedFile> files = lister.files();
    List<Split> splits;
    if (scan.request.isUndivided()) {
      splits = single(files.stream().map(file -> file.task).collect(toList()));
    } else if (scan.key == null || files.isEmpty()) {
      splits = new SplitPacker(files, scan.snapshot.splitSize, null, ImmutableList.of()).pack();
    } else {
      splits = byKey(scan, scan.key, files, lister);
    }
    if (splits.isEmpty() && scan.request.mode == ScanMode.FULL) {
      splits = single(ImmutableList.of());
    }
    if (fragments(splits) > MAX_FRAGMENTS) {
      throw tooManyFragments();
    }
    return new ScanPlan(scan, splits, lister.skipped(), files.size());
  }

  public BoundScan scan() {
    return scan;
  }

  public List<Split> splits() {
    return splits;
  }

  /** How many record FlowFiles the scan gives. */
  public int fragmentCount() {
    return fragments(splits);
  }

  /** The snapshots that an incremental scan passes over because they changed rows. */
  public List<Long> skipped() {
    return skipped;
  }

  public int fileCount() {
    return fileCount;
  }

  /** Plans again to count the files that the scan would read if it had no filter. */
  public int unfilteredFileCount(RateLimiter limiter) {
    return new FileLister(scan, Expressions.alwaysTrue(), limiter).files().size();
  }

  /**
   * A hash of the request and of every split's files and key ranges. A resumed scan compares it
   * with the stored hash, to be sure that each split index still stands for the same rows.
   */
  public String fingerprint() {
    Hasher hasher =
        Hashing.sha256().newHasher().putString(VersionedJson.write(scan.request), UTF_8);
    for (Split split : splits) {
      hasher.putInt(split.firstFragment());
      split.ranges().forEach(range -> hasher.putString(range.toString(), UTF_8));
      for (ScanTask task : split.tasks()) {
        for (DataFileTask file : task.files()) {
          hasher.putString(file.path(), UTF_8).putLong(file.start()).putLong(file.length());
        }
      }
    }
    return hasher.hash().toString().substring(0, 32);
  }

  static Fault tooManyFragments() {
    return Fault.permanent(
        ErrorCode.TOO_LARGE,
        "the scan would give more than "
            + MAX_FRAGMENTS
            + " FlowFiles. Raise Split Size, or lower Split Count.");
  }

  private static List<Split> byKey(
      BoundScan scan, SplitKey key, List<ListedFile> files, FileLister lister) {
    long splitSize = scan.snapshot.splitSize;
    long bytes = files.stream().mapToLong(file -> file.task.length()).sum();
    Integer asked = scan.request.splitCount;
    int count =
        asked != null
            ? asked
            : (int) Math.min(MAX_RANGES, LongMath.divide(bytes, splitSize, RoundingMode.CEILING));
    // Changelog tasks have no key bounds, so the ranges are chosen from the table's live files.
    boolean changes = scan.snapshot.commits && scan.request.mode == ScanMode.CHANGELOG;
    KeyDistribution keys =
        new KeyDistribution(key, changes && count > 1 ? lister.contents() : files);
    while (true) {
      SplitPacker packer = new SplitPacker(files, splitSize, key, keys.boundaries(count));
      if (scan.snapshot.commits) {
        packer.groupByKey();
      } else {
        packer.sortByKey();
      }
      List<Split> splits = packer.pack();
      if (asked != null || fragments(splits) <= (RANGES_PER_SPLIT + 1L) * splits.size()) {
        return splits;
      }
      count = Math.max(RANGES_PER_SPLIT, count / 2);
    }
  }

  private static List<Split> single(List<ScanTask> tasks) {
    return ImmutableList.of(new Split(0, 0, tasks, ImmutableList.of(KeyRange.ALL)));
  }

  private static int fragments(List<Split> splits) {
    if (splits.isEmpty()) {
      return 0;
    }
    Split last = Iterables.getLast(splits);
    return last.firstFragment() + last.ranges().size();
  }
}
