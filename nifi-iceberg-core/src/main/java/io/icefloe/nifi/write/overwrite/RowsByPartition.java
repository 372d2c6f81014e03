package io.icefloe.nifi.write.overwrite;

import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.changelog.ChangelogPlanner;
import io.icefloe.nifi.write.StoredFiles;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.PartitionSet;

/** Replaces the partitions that the batch has rows for, as a dynamic partition overwrite does. */
final class RowsByPartition implements ReplacedRows {

  @Override
  public String signature() {
    return "partitions";
  }

  @Override
  public String explain(Table table) {
    requireOneSpec(table);
    return table.spec().isUnpartitioned()
        ? "all of the table's rows, as it is not partitioned"
        : table.spec().fields().stream()
            .map(PartitionField::name)
            .collect(joining(", ", "the partitions (", ") that it has rows for"));
  }

  @Override
  public Replacement replacement(WriteOptions options) {
    return (base, files) -> {
      if (files.isEmpty()) {
        return null;
      }
      requireOneSpec(base);
      ReplacePartitions replace = base.newReplacePartitions();
      files.forEach(replace::addFile);
      return replace;
    };
  }

  @Override
  public boolean overlaps(Table base, List<DataFile> files, Snapshot later) {
    if (!isScopeOf(later)) {
      return true;
    }
    PartitionSet partitions = PartitionSet.create(base.specs());
    files.forEach(file -> partitions.add(file.specId(), file.partition()));
    return Closing.anyMatch(
        new ChangelogPlanner(base, base.schema(), Expressions.alwaysTrue()).appended(later),
        added ->
            added.spec().specId() != base.spec().specId()
                || partitions.contains(added.spec().specId(), added.file().partition()));
  }

  /** Iceberg would keep the old rows of a partition that are in files of another spec. */
  private static void requireOneSpec(Table table) {
    if (StoredFiles.specsInUse(table).stream().anyMatch(id -> id != table.spec().specId())) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "some rows are still partitioned in an earlier way, so replacing partitions"
              + " would leave them behind. Compact the table first with MaintainIceberg, or set"
              + " Overwrite Scope to Filter.");
    }
  }
}
