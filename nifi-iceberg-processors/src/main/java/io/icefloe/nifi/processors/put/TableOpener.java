package io.icefloe.nifi.processors.put;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.StagingCleanerTimer;
import io.icefloe.nifi.processors.put.input.PutTables;
import io.icefloe.nifi.table.Branch;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processor.ProcessSession;

/** Opens the table, or the branch of it, for some FlowFiles, and has its staged groups watched. */
final class TableOpener {
  private final PutSettings settings;
  private final PutTables tables;
  private final StagingCleanerTimer groupWatch;

  TableOpener(PutSettings settings, PutTables tables, StagingCleanerTimer groupWatch) {
    this.settings = settings;
    this.tables = tables;
    this.groupWatch = groupWatch;
  }

  /**
   * Loads the table, or creates it from the first FlowFile that has columns. A FlowFile from which
   * creating it fails is failed alone. Returns null if there is still no table.
   */
  @Nullable
  Table open(
      ProcessSession session,
      TableIdentifier name,
      @Nullable String branch,
      List<PendingFlowFile> flowFiles) {
    for (PendingFlowFile pending : flowFiles) {
      Table table = null;
      try {
        table = tables.open(session, pending.flowFile(), name);
      } catch (RuntimeException | Error e) {
        if (!tables.createsMissing()) {
          throw e;
        }
        pending.fail(Fault.of(e));
      }
      if (table != null) {
        groupWatch.watch(name, table);
        return Branch.view(table, branch);
      }
    }
    return null;
  }

  /** These FlowFiles have neither rows to write nor a schema to create the missing table from. */
  void acceptWithoutTable(List<PendingFlowFile> flowFiles) {
    if (settings.mode() == WriteMode.OVERWRITE && !flowFiles.isEmpty()) {
      settings.whenEmpty().requireAllowed();
    }
    flowFiles.forEach(pending -> pending.committed(null, 0));
  }
}
