package io.icefloe.nifi.flow.examples;

import static java.util.Map.entry;

import io.icefloe.nifi.flow.Flow;
import java.util.Map;

/** The source of the definitions in flows/. */
final class Examples {
  private Examples() {}

  static Map<String, Flow> byFileName() {
    return Map.ofEntries(
        entry("table-copy.json", CopyFlows.tableCopy()),
        entry("daily-sync.json", CopyFlows.dailySync()),
        entry("incremental-chain.json", CopyFlows.incrementalChain()),
        entry("cluster-copy.json", CopyFlows.clusterCopy()),
        entry("files-to-table.json", FileFlows.filesToTable()),
        entry("s3-to-table.json", FileFlows.s3ToTable()),
        entry("write-audit-publish.json", FileFlows.writeAuditPublish()),
        entry("cdc-to-table.json", StreamFlows.cdcToTable()),
        entry("kafka-to-tables.json", StreamFlows.kafkaToTables()),
        entry("debezium-to-tables.json", StreamFlows.debeziumToTables()),
        entry("database-to-table.json", DatabaseFlows.databaseToTable()),
        entry("database-increments.json", DatabaseFlows.databaseIncrements()),
        entry("table-to-database.json", DatabaseFlows.tableToDatabase()),
        entry("enrich-by-lookup.json", LookupFlow.enrichByLookup()),
        entry("erase-a-person.json", MaintenanceFlows.eraseAPerson()),
        entry("maintain-catalog.json", MaintenanceFlows.maintainCatalog()));
  }
}
