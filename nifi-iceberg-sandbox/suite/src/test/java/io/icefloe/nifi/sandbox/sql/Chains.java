package io.icefloe.nifi.sandbox.sql;

import static io.icefloe.nifi.sandbox.sql.Step.defragmentContent;
import static io.icefloe.nifi.sandbox.sql.Step.defragmentRecords;
import static io.icefloe.nifi.sandbox.sql.Step.executeSql;
import static io.icefloe.nifi.sandbox.sql.Step.executeSqlCountingPieces;
import static io.icefloe.nifi.sandbox.sql.Step.executeSqlWithTextTimestamps;
import static io.icefloe.nifi.sandbox.sql.Step.fetchPage;
import static io.icefloe.nifi.sandbox.sql.Step.generateTableFetch;
import static io.icefloe.nifi.sandbox.sql.Step.generateTableFetchOfOneFullPage;
import static io.icefloe.nifi.sandbox.sql.Step.mergeContent;
import static io.icefloe.nifi.sandbox.sql.Step.mergeRecord;
import static io.icefloe.nifi.sandbox.sql.Step.partitionRecord;
import static io.icefloe.nifi.sandbox.sql.Step.partitionRecordByPieces;
import static io.icefloe.nifi.sandbox.sql.Step.queryDatabaseTable;
import static io.icefloe.nifi.sandbox.sql.Step.queryRecord;
import static io.icefloe.nifi.sandbox.sql.Step.queryRecordWithTwoRoutes;
import static io.icefloe.nifi.sandbox.sql.Step.scanIceberg;
import static io.icefloe.nifi.sandbox.sql.Step.splitRecord;
import static io.icefloe.nifi.sandbox.sql.Step.trigger;
import static io.icefloe.nifi.sandbox.sql.Target.APPEND;
import static io.icefloe.nifi.sandbox.sql.Target.APPEND_FROM_QUEUE;
import static io.icefloe.nifi.sandbox.sql.Target.OVERWRITE;
import static io.icefloe.nifi.sandbox.sql.Target.OVERWRITE_BY_COUNT;
import static io.icefloe.nifi.sandbox.sql.Target.OVERWRITE_BY_GROUP;
import static io.icefloe.nifi.sandbox.sql.Target.UPSERT;

import java.util.stream.Stream;

/**
 * The chains that people build, and what must come of each. The source has 30 rows, and a chain's
 * first number is how many FlowFiles it makes of them.
 */
final class Chains {
  private Chains() {}

  /** The attributes say how many FlowFiles the run has, so every write mode works. */
  static Stream<Chain> counted() {
    return Stream.of(
            Chain.of(1, executeSql()),
            Chain.of(1, executeSql().withoutLogicalTypes()),
            Chain.of(3, executeSql().maxRows(10)),
            Chain.of(3, trigger(), executeSql().maxRows(10)),
            Chain.of(3, executeSql(), splitRecord(10)),
            Chain.of(3, executeSql(), partitionRecord()),
            Chain.of(3, executeSqlWithTextTimestamps().maxRows(10), queryRecord()),
            Chain.of(1, generateTableFetch(1), fetchPage()),
            Chain.of(3, generateTableFetch(3), fetchPage()),
            Chain.of(3, generateTableFetch(1), fetchPage().maxRows(10)),
            Chain.of(3, generateTableFetch(1), fetchPage(), splitRecord(10)),
            Chain.of(1, queryDatabaseTable()),
            Chain.of(3, queryDatabaseTable().maxRows(10)),
            Chain.of(1, executeSql().maxRows(10), mergeRecord(30)),
            Chain.of(1, executeSql().maxRows(10), defragmentRecords()),
            Chain.of(1, executeSql().maxRows(10), defragmentContent()),
            Chain.of(1, trigger(), scanIceberg(4), mergeContent(4)),
            Chain.of(1, trigger(), scanIceberg(4), defragmentContent()))
        .map(chain -> chain.into(APPEND, UPSERT, OVERWRITE));
  }

  /** The attributes count only a part of the run, or nothing, so an overwrite would lose rows. */
  static Stream<Chain> regrouped() {
    return Stream.of(
            Chain.of(1, generateTableFetchOfOneFullPage(), fetchPage()),
            Chain.of(2, executeSqlWithTextTimestamps(), queryRecordWithTwoRoutes()),
            Chain.of(6, generateTableFetch(3), fetchPage().maxRows(5)),
            Chain.of(3, generateTableFetch(3), fetchPage().maxRows(100)),
            Chain.of(6, generateTableFetch(3), fetchPage(), splitRecord(5)),
            Chain.of(9, generateTableFetch(3), fetchPage(), partitionRecord()),
            Chain.of(6, executeSql().maxRows(10), splitRecord(5)),
            Chain.of(9, executeSql().maxRows(10), partitionRecord()),
            Chain.of(6, queryDatabaseTable().maxRows(10), splitRecord(5)),
            Chain.of(3, generateTableFetch(1), fetchPage().maxRows(10).outputBatches()),
            Chain.of(3, executeSql().maxRows(10).outputBatches()),
            Chain.of(3, queryDatabaseTable().maxRows(10).outputBatches()),
            Chain.of(6, executeSqlWithTextTimestamps().maxRows(10), queryRecordWithTwoRoutes()),
            Chain.of(2, executeSql().maxRows(5), mergeRecord(15)),
            Chain.of(2, trigger(), scanIceberg(4), mergeContent(2)))
        .map(chain -> chain.into(APPEND, UPSERT, OVERWRITE.but("is refused", Outcome::isRefused)));
  }

  /** Chains that are refused as they stand, after the advice has been followed. */
  static Stream<Chain> inBatchGroups() {
    return Stream.of(
            Chain.inBatchGroup(6, generateTableFetch(3), fetchPage().maxRows(5)),
            Chain.inBatchGroup(6, executeSql().maxRows(10), splitRecord(5)),
            Chain.inBatchGroup(
                6, executeSqlWithTextTimestamps().maxRows(10), queryRecordWithTwoRoutes()))
        .map(chain -> chain.into(OVERWRITE_BY_GROUP));
  }

  static Stream<Chain> others() {
    return Stream.of(
        Chain.of(
                1,
                queryDatabaseTable().with(" of changed rows", "Maximum-value Columns", "revision"))
            .into(UPSERT),
        Chain.of(
                3,
                trigger(),
                executeSqlCountingPieces(10).outputBatches(),
                partitionRecordByPieces())
            .into(OVERWRITE_BY_COUNT),
        Chain.inBatchGroup(3, executeSql().maxRows(10).outputBatches())
            .into(OVERWRITE_BY_GROUP.but("is refused", Outcome::isRefused)),
        Chain.of(
                2,
                trigger(),
                scanIceberg(1).with("", "type-mapping", "TEXT_TIMES"),
                queryRecordWithTwoRoutes())
            .into(
                APPEND_FROM_QUEUE,
                APPEND.but("refuses one route", Outcome::hasOneRouteAppendedAndTheOtherRefused)));
  }
}
