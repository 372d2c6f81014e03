package io.icefloe.nifi.processors.put.group;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.overwrite.LoadPiece;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Reads the attributes that ExecuteSQL, QueryDatabaseTable and GenerateTableFetch write. A
 * processor that splits a FlowFile overwrites its fragment attributes, so these are the only
 * remaining evidence that several groups came from one run of a query.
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
   * Describes which run of which source the FlowFile came from.
   *
   * @param onePage false if its group is known to span several GenerateTableFetch pages. Such a
   *     group is still numbered as GenerateTableFetch made it, so it is a whole run.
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
    // Runs without an id are told apart by time. A source releases a FlowFile only after it has
    // begun the next one or finished the run. So the next FlowFile of the same run began before
    // this one was split or merged downstream (its entry date), and a later run began after.
    long deadline = entered > began ? entered + 1 : 0;
    if (!page(flowFile).isEmpty()) {
      if (onePage) {
        piece.ofSource("pages of " + flowFile.getAttribute(PAGED_TABLE), page(flowFile), deadline);
      }
    } else if (run == null && isOwn(flowFile, QUERY_MILLIS)) {
      // A later run also cannot begin until this FlowFile has been fetched and the later query has
      // executed, which is taken to last as long as this one.
      long query = number(flowFile, QUERY_MILLIS);
      long nextRun = began + number(flowFile, FETCH_MILLIS) + query;
      piece.ofSource("query of " + query + " ms", "", Math.max(deadline, nextRun));
    } else if (run == null && isOwn(flowFile, TABLE_QUERY_ROWS)) {
      piece.ofSource("table " + flowFile.getAttribute(TABLE_QUERY_TABLE), "", deadline);
    }
    return piece;
  }

  /**
   * Whether the FlowFile is a fragment as a scan or a query produced it. Those split at arbitrary
   * rows, so one fragment is never a meaningful set of rows to overwrite with.
   */
  static boolean isCutBySource(FlowFile flowFile) {
    return FlowFileOrigin.isFromScan(flowFile)
        || (flowFile.getAttribute(SPLIT_FROM) == null
            && (isOwn(flowFile, PAGED_TABLE) || isOwn(flowFile, TABLE_QUERY_ROWS)));
  }

  /**
   * Whether a group with this many records is one whole FlowFile of a query's output, split again
   * downstream.
   */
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
    // With maximum-value columns the offset can be the lowest key and not a row number, so a non-
    // zero offset does not prove that there is an earlier page.
    boolean laterPage = number(flowFile, PAGE_OFFSET) != 0 && !isOwn(flowFile, PAGE_MAX_COLUMNS);
    return laterPage || records == limit || number(flowFile, QUERY_ROWS) >= limit;
  }

  /**
   * How much longer to wait for another FlowFile of the same query to reach the queue, before
   * concluding that there is none.
   */
  static long millisUntilSettled(FlowFile flowFile) {
    if (flowFile.getAttribute(Attributes.FRAGMENT_ID) == null
        || !(isOwn(flowFile, QUERY_ROWS) || isOwn(flowFile, TABLE_QUERY_ROWS))) {
      return 0;
    }
    long wait = Math.min(SETTLE_MILLIS + 2 * number(flowFile, FETCH_MILLIS), LONGEST_SETTLE_MILLIS);
    return Longs.constrainToRange(
        flowFile.getEntryDate() + wait - System.currentTimeMillis(), 0, wait);
  }

  /**
   * Whether the attribute is set and describes this FlowFile's rows. The output of a scan inherits
   * the attributes of the FlowFile that triggered it, which describe other rows.
   */
  private static boolean isOwn(FlowFile flowFile, String attribute) {
    return flowFile.getAttribute(attribute) != null
        && flowFile.getAttribute(Attributes.SCAN_ID) == null;
  }

  private static long number(FlowFile flowFile, String attribute) {
    Long number = Longs.tryParse(Strings.nullToEmpty(flowFile.getAttribute(attribute)));
    return number == null ? 0 : number;
  }
}
