package io.icefloe.nifi.write.staging;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * The flags of a group, as one listing found them. Each flag is an empty file with a unique name,
 * so nodes can raise flags without a lock. See docs/contributing/staging.md.
 */
final class GroupFlags {
  static final String FOLDER = "flags";

  /** The kinds of flag; a file is named {@code kind.index.number.uuid}. */
  enum Kind {
    /** A commit was tried, so a snapshot may refer to the data files. */
    COMMITTING,
    /** The group was complete, but changed nothing, so no snapshot remembers it. */
    FINISHED,
    /** The group stayed incomplete for longer than Fragment Timeout. */
    DISCARDED,
    /**
     * An index is above the count, so the shards cannot be checked one by one, and each fragment
     * must list the whole group.
     */
    SPARSE,
    /** The staged fragments have this number of bad records between them. */
    TOTAL,
    /** One staged fragment has this number of bad records. Only groups of version 1 have these. */
    INVALID,
    /** The fragment with this index took the group past its limit of bad records. */
    REJECTED
  }

  private final List<String> paths = new ArrayList<>();

  GroupFlags(Iterable<String> groupFiles) {
    for (String path : groupFiles) {
      if (path.substring(0, path.lastIndexOf('/')).endsWith("/" + FOLDER)) {
        paths.add(path);
      }
    }
  }

  static String fileName(Kind kind, long index, long number) {
    return prefix(kind) + index + "." + number + "." + UUID.randomUUID();
  }

  boolean has(Kind kind) {
    return !numbers(kind).isEmpty();
  }

  /** The numbers of the flags of one kind, by index. */
  Map<Long, Long> numbers(Kind kind) {
    Map<Long, Long> numbers = new HashMap<>();
    for (String path : paths) {
      if (name(path).startsWith(prefix(kind))) {
        List<String> parts = Splitter.on('.').splitToList(name(path));
        numbers.merge(Long.valueOf(parts.get(1)), Long.valueOf(parts.get(2)), Math::max);
      }
    }
    return numbers;
  }

  /**
   * The number of bad records staged so far. Tasks that race can each leave a total, and then the
   * highest is the best estimate.
   */
  long invalidSoFar() {
    long ofEach = numbers(Kind.INVALID).values().stream().mapToLong(Long::longValue).sum();
    return numbers(Kind.TOTAL).getOrDefault(0L, ofEach);
  }

  /** The paths of the flags that {@link #invalidSoFar} reads. */
  List<String> invalidCounts() {
    List<String> files = new ArrayList<>(paths);
    files.removeIf(
        path -> !StringUtils.startsWithAny(name(path), prefix(Kind.TOTAL), prefix(Kind.INVALID)));
    return files;
  }

  List<String> files(Kind kind, long index) {
    List<String> files = new ArrayList<>(paths);
    files.removeIf(path -> !name(path).startsWith(prefix(kind) + index + "."));
    return files;
  }

  private static String prefix(Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT) + ".";
  }

  private static String name(String path) {
    return FilenameUtils.getName(path);
  }
}
