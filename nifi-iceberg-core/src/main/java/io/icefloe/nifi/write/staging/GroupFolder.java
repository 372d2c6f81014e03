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
 * The files of one group. A fragment's record is {@code fragments/shelf/index.terms.uuid.json},
 * beside its payload. Shelves keep the listing for one fragment short in a group of any size.
 */
final class GroupFolder {
  static final int SHELF_SIZE = 256;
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

  static String termsOf(String record) {
    return namePart(record, 1);
  }

  static String recordOf(Payload payload) {
    return FilenameUtils.removeExtension(payload.path) + RECORD;
  }

  String newPayloadPath(FragmentId fragmentId, String terms) {
    return shelf(fragmentId)
        + "/"
        + fragmentId.index
        + "."
        + terms
        + "."
        + UUID.randomUUID()
        + PAYLOAD;
  }

  List<String> records() {
    return recordsAmong(list(path + "/fragments"));
  }

  List<String> recordsOnShelfOf(FragmentId fragmentId) {
    return recordsAmong(list(shelf(fragmentId)));
  }

  List<String> recordsOnShelf(long shelf) {
    return recordsAmong(list(path + "/fragments/" + shelf));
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

  private List<String> dataFiles(FragmentRecord fragment) {
    return StagedFiles.read(table, fragment.payload()).stream()
        .map(file -> file.path().toString())
        .collect(toList());
  }

  /**
   * Deletes the fragments' records, and their data files unless a commit was tried. The order makes
   * this safe beside a committer: it raises its flag before it checks the records, and deletes the
   * payloads before it takes the flag down.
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
      return dataFiles(fragment);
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

  /** The flags go last, since a record without them would let a sweep delete committed files. */
  void delete() {
    deleteFragments();
    ((SupportsPrefixOperations) table.io()).deletePrefix(path + "/");
  }

  /** Numbered fragments fill one shelf after another, and hashes are spread over all shelves. */
  private String shelf(FragmentId fragmentId) {
    return path
        + "/fragments/"
        + (fragmentId.declared ? fragmentId.index % SHELF_SIZE : fragmentId.index / SHELF_SIZE);
  }

  private List<String> list(String folder) {
    return locations(Storage.list(table.io(), folder));
  }

  private static String namePart(String record, int part) {
    return Splitter.on('.').splitToList(FilenameUtils.getName(record)).get(part);
  }
}
