package io.icefloe.nifi.processors.put.route;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.route.RoutePath;
import io.icefloe.nifi.convert.in.route.SpooledRecords;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.processors.support.Attributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.flowfile.FlowFile;

/**
 * The records of a FlowFile that go to one table, seen as a FlowFile of their own with the
 * attribute {@code iceberg.route}. The stages of a put therefore treat a part as they treat any
 * FlowFile. The session does not know it, so whatever touches content or routes must use {@link
 * #whole}.
 */
public final class RoutePart implements FlowFile {
  private final FlowFile whole;
  private final String route;
  private final RouteTarget target;
  private final SpooledRecords records;
  private final @Nullable RoutePath unstored;
  private final boolean neededByNewTable;

  /** {@code unstored} is the field that only a table with such a column gets, if any. */
  RoutePart(
      FlowFile whole,
      String route,
      RouteTarget target,
      SpooledRecords records,
      @Nullable RoutePath unstored,
      boolean neededByNewTable) {
    this.whole = whole;
    this.route = route;
    this.target = target;
    this.records = records;
    this.unstored = unstored;
    this.neededByNewTable = neededByNewTable;
  }

  /** The FlowFile that the session knows. */
  public static FlowFile whole(FlowFile flowFile) {
    return flowFile instanceof RoutePart ? ((RoutePart) flowFile).whole : flowFile;
  }

  static Map<String, String> attributes(FlowFile flowFile, String route) {
    Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
    attributes.put(Attributes.ROUTE, route);
    return attributes;
  }

  public RouteTarget target() {
    return target;
  }

  public RecordSource open(StructType table) {
    return records.open(table, neededByNewTable && table.fields().isEmpty() ? null : unstored);
  }

  /** A hash of which of the FlowFile's records these are. */
  public HashCode selection() {
    return records.selection();
  }

  /**
   * The waiting FlowFiles, each with the attributes that its part for the same table would have.
   */
  public WaitingFlowFiles counterpartsIn(WaitingFlowFiles waiting) {
    return new WaitingFlowFiles() {
      @Override
      public List<FlowFile> matching(Predicate<FlowFile> test) {
        return Lists.transform(
            waiting.matching(test),
            other -> new RoutePart(other, route, target, records, unstored, neededByNewTable));
      }

      @Override
      public boolean anyMatches(Predicate<FlowFile> test) {
        return waiting.anyMatches(test);
      }

      @Override
      public List<FlowFile> borrow() {
        return waiting.borrow();
      }
    };
  }

  void add(RawRecord record, RecordSource source) {
    records.add(record, source);
  }

  @Override
  public Map<String, String> getAttributes() {
    return attributes(whole, route);
  }

  @Override
  public String getAttribute(String name) {
    return name.equals(Attributes.ROUTE) ? route : whole.getAttribute(name);
  }

  @Override
  public long getId() {
    return whole.getId();
  }

  @Override
  public long getEntryDate() {
    return whole.getEntryDate();
  }

  @Override
  public long getLineageStartDate() {
    return whole.getLineageStartDate();
  }

  @Override
  public long getLineageStartIndex() {
    return whole.getLineageStartIndex();
  }

  @Override
  public Long getLastQueueDate() {
    return whole.getLastQueueDate();
  }

  @Override
  public long getQueueDateIndex() {
    return whole.getQueueDateIndex();
  }

  @Override
  public boolean isPenalized() {
    return whole.isPenalized();
  }

  @Override
  public long getSize() {
    return whole.getSize();
  }

  @Override
  public int compareTo(FlowFile other) {
    return whole.compareTo(whole(other));
  }

  @Override
  public String toString() {
    return whole.toString();
  }
}
