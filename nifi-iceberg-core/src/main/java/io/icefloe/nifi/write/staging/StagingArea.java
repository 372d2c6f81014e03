package io.icefloe.nifi.write.staging;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.Branch;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder under a table where one processor's fragments wait for the rest of their groups.
 * Sub-folders are named by hashes, so that text from an attribute never becomes part of a path. See
 * docs/contributing/staging.md.
 */
public final class StagingArea {
  private static final Logger LOG = LoggerFactory.getLogger(StagingArea.class);

  private final Table table;
  private final String name;

  public StagingArea(Table table, String writer) {
    String uuid = ((HasTableOperations) table).operations().current().uuid();
    this.table = table;
    this.name = hash(writer, String.valueOf(uuid));
  }

  /** The files of all writers' staged fragments, data files included. */
  public static Set<String> filesInUse(Table table) {
    GroupFolder reader = new GroupFolder(table, root(table));
    List<String> files = GroupFolder.locations(Storage.list(table.io(), root(table)));
    Set<String> inUse = new HashSet<>(files);
    for (String record : GroupFolder.recordsAmong(files)) {
      FragmentRecord fragment = reader.read(record);
      if (fragment != null) {
        inUse.addAll(reader.dataFilesIfAny(fragment));
      }
    }
    return inUse;
  }

  /** How many fragments all writers have staged, counting rows that a crash left unrecorded. */
  public static long countFragments(Table table) {
    return GroupFolder.locations(Storage.list(table.io(), root(table))).stream()
        .filter(file -> StringUtils.endsWithAny(file, ".json", ".avro"))
        .map(FilenameUtils::removeExtension)
        .distinct()
        .count();
  }

  /** Opens a fragment's group; {@code signature} is what all its fragments must agree on. */
  public StagedGroup group(FragmentId fragmentId, String signature) {
    return new StagedGroup(
        table, folder(fragmentId), fragmentId, hash(signature, Integer.toString(fragmentId.count)));
  }

  /** Whether the group has been completed with nothing to commit. */
  public boolean isFinished(FragmentId fragmentId) {
    return folder(fragmentId).flags().has(GroupFlags.Kind.FINISHED);
  }

  /** Deletes a committed group's folder. If that fails, {@link StagingCleaner} does it later. */
  public void clear(FragmentId fragmentId) {
    try {
      folder(fragmentId).delete();
    } catch (RuntimeException e) {
      LOG.warn("Could not clear up after {} of {}: {}", fragmentId, table, e.toString());
    }
  }

  GroupFolder folder(String group) {
    return new GroupFolder(table, root(table) + "/" + name + "/" + group);
  }

  private GroupFolder folder(FragmentId fragmentId) {
    return folder(folderName(fragmentId, Branch.nameOf(table)));
  }

  /** One group can be on its way to several branches at once, and is staged apart for each. */
  private static String folderName(FragmentId fragmentId, String branch) {
    String group =
        fragmentId.declared ? hash("declared", fragmentId.identifier) : hash(fragmentId.identifier);
    return branch.equals(SnapshotRef.MAIN_BRANCH) ? group : hash("branch", branch, group);
  }

  /** The branch that a group's folder is for. One that does not exist reads as main. */
  Table branchOf(String group, FragmentId fragmentId) {
    Table whole = Branch.wholeTable(table);
    for (String branch : Maps.filterValues(whole.refs(), SnapshotRef::isBranch).keySet()) {
      if (folderName(fragmentId, branch).equals(group)) {
        return Branch.view(whole, branch);
      }
    }
    return whole;
  }

  /** Every file here, of any branch, by the name of its group's folder. */
  Map<String, List<FileInfo>> filesByGroup() {
    ListMultimap<String, FileInfo> groups = MultimapBuilder.hashKeys().arrayListValues().build();
    for (FileInfo file : Storage.list(table.io(), root(table) + "/" + name)) {
      String below = StringUtils.substringAfterLast(file.location(), "/" + name + "/");
      groups.put(StringUtils.substringBefore(below, "/"), file);
    }
    return Multimaps.asMap(groups);
  }

  private static String root(Table table) {
    return Storage.ownFolder(table) + "/staged";
  }

  private static String hash(String... parts) {
    return new InputIdentity(0, parts).id().toString();
  }
}
