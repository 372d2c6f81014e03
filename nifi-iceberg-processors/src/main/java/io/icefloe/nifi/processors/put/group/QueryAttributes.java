package io.icefloe.nifi.processors.put.group;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.overwrite.LoadPiece;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Reads what ExecuteSQL, QueryDatabaseTable and GenerateTableFetch leave in a FlowFile's
 * attributes. Each processor that splits a FlowFile writes new fragment attributes over the old, so
 * these are all that is left to show that several groups are one load.
 */
final class QueryAttributes {
  /** Set by SplitRecord, PartitionRecord and the other processors that split a FlowFile. */
  private static final String SPLIT_FROM = "segment.original.filename";

  private static final String QUERY_TRIGGER = "input.flowfile.uuid";
  private static final String QUERY_ROWS = "executesql.row.count";
  private static final String QUERY_MILLIS = "executesql.query.executiontime";
  private static final String FETCH_MILLIS = "executesql.query.fetchtime";
  private static final String TABLE_QUERY_ROWS = "querydbtable.row.count";
  private static final String TABLE_QUERY_TABLE = "tablename";
  private static final String PAGED_TABLE = "generatetablefetch.tableName";
  private static final String PAGE_OFFSET = "generatetablefetch.offset";
  private static final String PAGE_LIMIT = "generatetablefetch.limit";
  private static final String PAGE_MAX_COLUMNS = "generatetablefetch.maxColumnNames";

  private static final long SETTLE_MILLIS = 1000;
  private static final long LONGEST_SETTLE_MILLIS = 10_000;

  private QueryAttributes() {}

  /** The page of GenerateTableFetch that the FlowFile is from, or empty text. */
  static String page(FlowFile flowFile) {
    return isOwn(flowFile, PAGED_TABLE)
        ? Strings.nullToEmpty(flowFile.getAttribute(PAGE_OFFSET))
        : "";
  }

  /**
   * What the attributes say about the FlowFile's run.
   *
   * @param onePage whether no FlowFile of its group is known to be from another page. Pages that
   *     are still grouped as GenerateTableFetch numbered them are a whole run.
   */
  static LoadPiece piece(FlowFile flowFile, boolean onePage) {
    long began = flowFile.getLineageStartDate();
    long entered = flowFile.getEntryDate();
    LoadPiece piece = new LoadPiece(began, entered);
    String run =
        ObjectUtils.firstNonNull(
            flowFile.getAttribute(Attributes.SCAN_ID), flowFile.getAttribute(QUERY_TRIGGER));
    if (run != null) {
      piece.ofRun(run);
    }
    // A source releases its pieces only when it has begun the next one or made them all. So the
    // next piece begins before this one is made into another FlowFile, and a later run does not.
    long deadline = entered > began ? entered + 1 : 0;
    if (!page(flowFile).isEmpty()) {
      if (onePage) {
        piece.ofSource("pages of " + flowFile.getAttribute(PAGED_TABLE), page(flowFile), deadline);
      }
    } else if (run == null && isOwn(flowFile, QUERY_MILLIS)) {
      // Nor can a later run begin before this piece is fetched and its own query has executed.
      long query = number(flowFile, QUERY_MILLIS);
      long nextRun = began + number(flowFile, FETCH_MILLIS) + query;
      piece.ofSource("query of " + query + " ms", "", Math.max(deadline, nextRun));
    } else if (run == null && isOwn(flowFile, TABLE_QUERY_ROWS)) {
      piece.ofSource("table " + flowFile.getAttribute(TABLE_QUERY_TABLE), "", deadline);
    }
    return piece;
  }

  /** Whether the FlowFile is a fragment as its source cut it, at rows that mean nothing. */
  static boolean isCutBySource(FlowFile flowFile) {
    return FlowFileOrigin.isFromScan(flowFile)
        || (flowFile.getAttribute(SPLIT_FROM) == null
            && (isOwn(flowFile, PAGED_TABLE) || isOwn(flowFile, TABLE_QUERY_ROWS)));
  }

  /** Whether a group with this many records is all of one FlowFile that a query gave. */
  static boolean isWholeQueryFlowFile(FlowFile flowFile, long records) {
    return flowFile.getAttribute(SPLIT_FROM) != null
        && records > 0
        && (records == number(flowFile, QUERY_ROWS)
            || records == number(flowFile, TABLE_QUERY_ROWS));
  }

  /**
   * Whether a group that holds a single page may have other pages beside it. A first page that is
   * full looks the same whether more follow or not, so it counts as having them.
   */
  static boolean mayHaveOtherPages(FlowFile flowFile, long records) {
    long limit = number(flowFile, PAGE_LIMIT);
    if (page(flowFile).isEmpty() || limit == 0) {
      return false;
    }
    // With maximum-value columns, an only page may have the lowest key for its offset.
    boolean laterPage = number(flowFile, PAGE_OFFSET) != 0 && !isOwn(flowFile, PAGE_MAX_COLUMNS);
    return laterPage || records == limit || number(flowFile, QUERY_ROWS) >= limit;
  }

  /** How much longer it is worth waiting for the next piece of the FlowFile's query to show up. */
  static long millisUntilSettled(FlowFile flowFile) {
    if (flowFile.getAttribute(Attributes.FRAGMENT_ID) == null
        || !(isOwn(flowFile, QUERY_ROWS) || isOwn(flowFile, TABLE_QUERY_ROWS))) {
      return 0;
    }
    long wait = Math.min(SETTLE_MILLIS + 2 * number(flowFile, FETCH_MILLIS), LONGEST_SETTLE_MILLIS);
    return Longs.constrainToRange(
        flowFile.getEntryDate() + wait - System.currentTimeMillis(), 0, wait);
  }

  /** A scan's FlowFiles inherit their trigger's attributes, which say nothing about their rows. */
  private static boolean isOwn(FlowFile flowFile, String attribute) {
    return flowFile.getAttribute(attribute) != null
        && flowFile.getAttribute(Attributes.SCAN_ID) == null;
  }

  private static long number(FlowFile flowFile, String attribute) {
    Long number = Longs.tryParse(Strings.nullToEmpty(flowFile.getAttribute(attribute)));
    return number == null ? 0 : number;
  }
}
