package io.icefloe.nifi.write.staging;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Storage;
import java.util.List;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Names, lists, reads and deletes the files of one staged group. The layout is described in
 * docs/contributing/staging.md.
 */
final class GroupFolder {
  static final int SHARD_SIZE = 256;
  private static final String RECORD = ".json";
  private static final String PAYLOAD = ".avro";

  private final Table table;
  private final String path;

  GroupFolder(Table table, String path) {
    this.table = table;
    this.path = path;
  }

  static List<String> recordsAmong(List<String> files) {
    return files.stream().filter(file -> file.endsWith(RECORD)).sorted().collect(toList());
  }

  static List<String> locations(List<FileInfo> files) {
    return files.stream().map(FileInfo::location).collect(toList());
  }

  static long indexOf(String record) {
    return Long.parseLong(namePart(record, 0));
  }

  static String settingsHashOf(String record) {
    return namePart(record, 1);
  }

  static String recordOf(Payload payload) {
    return FilenameUtils.removeExtension(payload.path) + RECORD;
  }

  String newPayloadPath(FragmentId fragmentId, String settingsHash) {
    String name = fragmentId.index + "." + settingsHash + "." + UUID.randomUUID() + PAYLOAD;
    return shard(fragmentId) + "/" + name;
  }

  List<String> records() {
    return recordsAmong(list(path + "/fragments"));
  }

  List<String> recordsInShardOf(FragmentId fragmentId) {
    return recordsAmong(list(shard(fragmentId)));
  }

  List<String> recordsInShard(long shard) {
    return recordsAmong(list(path + "/fragments/" + shard));
  }

  /** Returns null if the record is unfinished or gone. */
  @Nullable
  FragmentRecord read(String record) {
    try {
      return FragmentRecord.parse(record, Storage.read(table.io(), record));
    } catch (RuntimeException e) {
      if (Storage.isMissing(e)) {
        return null;
      }
      throw e;
    }
  }

  void write(FragmentRecord fragment) {
    Storage.write(table.io(), fragment.path(), fragment.toBytes());
  }

  GroupFlags flags() {
    return new GroupFlags(list(path + "/" + GroupFlags.FOLDER));
  }

  void raise(GroupFlags.Kind kind) {
    raise(kind, 0, 0);
  }

  void raise(GroupFlags.Kind kind, long index, long number) {
    String flag = path + "/" + GroupFlags.FOLDER + "/" + GroupFlags.fileName(kind, index, number);
    Storage.write(table.io(), flag, new byte[0]);
  }

  /**
   * Deletes the fragments' records, and also their payloads and data files unless a commit was
   * tried.
   *
   * <p>The order makes this safe while another task commits. This method deletes the records and
   * then looks for the COMMITTING flag; a committer raises the flag and then checks the records, so
   * at least one of them notices the other. A committer also deletes the payloads before the flag,
   * so once the flag is gone the data files can no longer be found from here.
   */
  void discard(List<FragmentRecord> fragments) {
    fragments.forEach(fragment -> table.io().deleteFile(fragment.path()));
    if (!flags().has(GroupFlags.Kind.COMMITTING)) {
      for (FragmentRecord fragment : fragments) {
        Storage.discard(table.io(), dataFilesIfAny(fragment));
        Storage.discard(table.io(), ImmutableList.of(fragment.payload().path));
      }
    }
  }

  /** The data files, or none if the payload is gone or damaged. */
  List<String> dataFilesIfAny(FragmentRecord fragment) {
    try {
      return StagedFiles.read(table, fragment.payload()).stream()
          .map(file -> file.path().toString())
          .collect(toList());
    } catch (RuntimeException e) {
      if (Storage.isMissing(e) || CheckedFile.isDamage(e)) {
        return ImmutableList.of();
      }
      throw e;
    }
  }

  /** Deletes records and payloads, never data files. */
  void deleteFragments() {
    ((SupportsPrefixOperations) table.io()).deletePrefix(path + "/fragments/");
  }

  /**
   * Deletes the whole folder. The flags go last, because a record without the COMMITTING flag would
   * let {@link #discard} delete data files that are committed.
   */
  void delete() {
    deleteFragments();
    ((SupportsPrefixOperations) table.io()).deletePrefix(path + "/");
  }

  /**
   * The sub-folder for a fragment's files. Shards keep a listing short in a group of any size.
   * Numbered fragments fill one shard after another, while the hashed indexes of a declared group
   * are spread over all shards.
   */
  private String shard(FragmentId fragmentId) {
    return path
        + "/fragments/"
        + (fragmentId.declared ? fragmentId.index % SHARD_SIZE : fragmentId.index / SHARD_SIZE);
  }

  private List<String> list(String folder) {
    return locations(Storage.list(table.io(), folder));
  }

  private static String namePart(String record, int part) {
    return Splitter.on('.').splitToList(FilenameUtils.getName(record)).get(part);
  }
}
