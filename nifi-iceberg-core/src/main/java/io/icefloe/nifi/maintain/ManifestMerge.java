package io.icefloe.nifi.maintain;

import static org.apache.iceberg.TableProperties.MANIFEST_TARGET_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.ManifestLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.BinPacking.ListPacker;
import org.apache.iceberg.util.PropertyUtil;

/** Merges neighbouring small manifests, of data and of delete files, up to their target size. */
final class ManifestMerge {
  /** Small manifests are mostly header, so a merged one can be small again. */
  private static final int MOST_ROUNDS = 3;

  private final Table table;
  private final int leastSaving;
  private int saved;

  /** Merges only if that leaves at least {@code leastSaving} fewer manifests. */
  ManifestMerge(Table table, int leastSaving) {
    this.table = table;
    this.leastSaving = leastSaving;
  }

  ObjectNode preview() {
    BinaryPartitions.checkRewritable(table);
    return report(saving(FrozenTable.latest(table)));
  }

  ObjectNode run() {
    BinaryPartitions.checkRewritable(table);
    int total = 0;
    for (int round = 0; round < MOST_ROUNDS && (round == 0 || saved > 0); round++) {
      new Committer(table).commit(this::merge);
      total += saved;
    }
    return report(total);
  }

  private void merge(Table base) {
    saved = 0;
    if (saving(base) > 0) {
      int before = manifests(base).size();
      IcebergLibrary.INSTANCE.mergeManifests(base);
      saved = before - manifests(base).size();
    }
  }

  /**
   * How many fewer manifests a merge would leave, or 0 if too few. It packs them as Iceberg will.
   */
  private int saving(Table version) {
    long target =
        PropertyUtil.propertyAsLong(
            version.properties(), MANIFEST_TARGET_SIZE_BYTES, MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Map<Object, List<ManifestFile>> kinds = new HashMap<>();
    for (ManifestFile manifest : manifests(version)) {
      if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
        Object kind = ImmutableList.of(manifest.content(), manifest.partitionSpecId());
        kinds.computeIfAbsent(kind, key -> new ArrayList<>()).add(manifest);
      }
    }
    int saving = manifests(version).size();
    for (List<ManifestFile> kind : kinds.values()) {
      saving -=
          new ListPacker<ManifestFile>(target, 1, false).packEnd(kind, ManifestFile::length).size();
    }
    return saving >= leastSaving ? saving : 0;
  }

  private static List<ManifestFile> manifests(Table version) {
    Snapshot current = version.currentSnapshot();
    return current == null ? ImmutableList.of() : ManifestLists.all(version, current);
  }

  private static ObjectNode report(int fewer) {
    return JsonNodeFactory.instance.objectNode().put("manifestsSaved", fewer);
  }
}
