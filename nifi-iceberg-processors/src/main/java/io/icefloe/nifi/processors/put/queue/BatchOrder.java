package io.icefloe.nifi.processors.put.queue;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;

/** Orders the FlowFiles of one batch. In an upsert, this order decides which row of a key wins. */
public final class BatchOrder {
  private static final String CDC_SEQUENCE = "cdc.sequence.id";

  private BatchOrder() {}

  /**
   * Sorts by arrival in the queue. FlowFiles with a cdc.sequence.id are then reordered among
   * themselves by that id, and the changelog scans of each source by their scan number.
   */
  public static List<FlowFile> of(List<FlowFile> flowFiles) {
    List<FlowFile> ordered = new ArrayList<>(flowFiles);
    ordered.sort(
        Comparator.comparing(FlowFile::getLastQueueDate)
            .thenComparingLong(FlowFile::getQueueDateIndex)
            .thenComparingLong(FlowFile::getId));
    sortEachSeries(ordered, BatchOrder::cdcSequence, sequence -> "", Long::compare);
    sortEachSeries(ordered, FlowFileOrigin::scanNumber, ScanNumber::source, ScanNumber.ORDER);
    return ordered;
  }

  /**
   * Sorts the FlowFiles of each series by rank, using only the list positions that the series
   * already occupies. A FlowFile whose rank is null does not move.
   */
  private static <R> void sortEachSeries(
      List<FlowFile> flowFiles,
      Function<FlowFile, R> rankOf,
      Function<R, String> seriesOf,
      Comparator<R> order) {
    List<FlowFile> before = new ArrayList<>(flowFiles);
    List<R> ranks = before.stream().map(rankOf).collect(toList());
    Map<String, List<Integer>> series =
        IntStream.range(0, ranks.size())
            .filter(place -> ranks.get(place) != null)
            .boxed()
            .collect(groupingBy(place -> seriesOf.apply(ranks.get(place))));
    for (List<Integer> places : series.values()) {
      Iterator<Integer> sorted =
          places.stream().sorted(Comparator.comparing(ranks::get, order)).iterator();
      places.forEach(place -> flowFiles.set(place, before.get(sorted.next())));
    }
  }

  private static @Nullable Long cdcSequence(FlowFile flowFile) {
    return Longs.tryParse(StringUtils.trimToEmpty(flowFile.getAttribute(CDC_SEQUENCE)));
  }
}
