package io.icefloe.nifi.processors.put.queue;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_CONTINUE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.REJECT_AND_TERMINATE;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutProperties.BatchBy;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.group.Grouping;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.support.TableScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/**
 * Chooses what a task of PutIceberg takes from the queue: one fragment, or a batch for one table.
 */
public final class PutQueue {
  private final ProcessContext context;
  private final WriteMode mode;
  private final Grouping grouping;
  private final OrderedQueue queue;
  private final boolean routes;
  private final String routedTables;
  private final boolean batchesScans;
  private final int maxFlowFiles;
  private final long maxBytes;
  private final long maxWaitMillis;
  private final Backoff backoff = new Backoff();
  private final TableScheduler scheduler = new TableScheduler(backoff, this::needsOrder);

  public PutQueue(ProcessContext context, Grouping grouping, OrderedQueue queue) {
    this.context = context;
    this.mode = WriteMode.of(context);
    this.grouping = grouping;
    this.queue = queue;
    BatchBy batchBy = PropertyValues.choice(context, PutProperties.BATCH_BY, BatchBy.class);
    this.routes = RouteField.isSet(context);
    this.routedTables = "Routing by " + context.getProperty(RouteField.PROPERTY).getValue();
    this.batchesScans = routes && batchBy == BatchBy.AUTO && mode != WriteMode.OVERWRITE;
    // Hidden properties are not validated, so they are not read either.
    boolean limited = batchBy != BatchBy.FRAGMENTS;
    this.maxFlowFiles =
        limited ? context.getProperty(PutProperties.BATCH_MAX_FLOWFILES).asInteger() : 1;
    this.maxBytes =
        limited
            ? context.getProperty(PutProperties.BATCH_MAX_SIZE).asDataSize(DataUnit.B).longValue()
            : 0;
    this.maxWaitMillis =
        limited ? context.getProperty(PutProperties.BATCH_MAX_WAIT).asTimePeriod(MILLISECONDS) : 0;
  }

  /**
   * Takes the next batch or fragment. The caller closes the result once its FlowFiles are routed or
   * back in the queue.
   *
   * @param gaps the missing changelog scans, by table. Scans that must wait for them stay queued.
   */
  public Work take(ProcessSession session, Multimap<String, Gap> gaps) {
    Work work = new Work(session, gaps);
    if (maxWaitMillis > 0) {
      stillFilling(session).forEach(work.turn::passOver);
    }
    try {
      // Each call gives the FlowFiles of one incoming connection.
      List<FlowFile> taken;
      do {
        taken = queue.get(session, work::offer);
        work.flowFiles.addAll(taken);
      } while (!taken.isEmpty() && !work.complete);
      return work;
    } catch (RuntimeException e) {
      work.close();
      throw e;
    }
  }

  /** The tables whose batch is not full yet and can still wait for more FlowFiles. */
  private Set<String> stillFilling(ProcessSession session) {
    Map<String, BatchSize> sizes = new HashMap<>();
    Set<String> ready = new HashSet<>();
    long due = System.currentTimeMillis() - maxWaitMillis;
    queue.look(
        session,
        flowFile -> {
          String table = table(flowFile);
          BatchSize size = sizes.computeIfAbsent(table, unused -> new BatchSize());
          size.add(flowFile);
          long queued = Math.max(flowFile.getLastQueueDate(), flowFile.getEntryDate());
          if (isFragmentOfGroup(flowFile) || size.isFull() || queued <= due) {
            ready.add(table);
          }
        });
    Set<String> filling = new HashSet<>(sizes.keySet());
    filling.removeAll(ready);
    return filling;
  }

  /**
   * Whether only one task at a time may write to the table, because the order of commits decides
   * which rows it ends up with.
   */
  private boolean needsOrder(FlowFile flowFile) {
    return mode == WriteMode.OVERWRITE
        ? routes || !grouping.namesGroup(flowFile)
        : mode != WriteMode.APPEND;
  }

  /**
   * A group is committed to one table, so routed splits of a scan are batched like any FlowFiles.
   * Those of a changelog are not, because their changes would be applied out of order.
   */
  private boolean isFragmentOfGroup(FlowFile flowFile) {
    return grouping.isFragment(flowFile)
        && (!batchesScans
            || (mode != WriteMode.APPEND && FlowFileOrigin.scanNumber(flowFile) != null));
  }

  /**
   * Any two routed FlowFiles may have records for the same table, so they all count as one table's.
   */
  private String table(FlowFile flowFile) {
    return routes ? routedTables : TableAddress.labelWithBranch(context, flowFile.getAttributes());
  }

  private final class BatchSize {
    private int count;
    private long bytes;

    void add(FlowFile flowFile) {
      count++;
      bytes += flowFile.getSize();
    }

    boolean isFull() {
      return count >= maxFlowFiles || bytes >= maxBytes;
    }
  }

  /** The FlowFiles that one task has taken, and its claim on their table. */
  public final class Work implements AutoCloseable, WaitingFlowFiles {
    private final ProcessSession session;
    private final List<FlowFile> borrowed = new ArrayList<>();
    private final List<FlowFile> flowFiles = new ArrayList<>();
    private final TableScheduler.Turn turn = scheduler.begin();
    private final Multimap<String, Gap> gaps;
    private final BatchSize size = new BatchSize();
    private String table = "";
    private boolean fragment;
    private boolean complete;

    private Work(ProcessSession session, Multimap<String, Gap> gaps) {
      this.session = session;
      this.gaps = gaps;
    }

    public List<FlowFile> flowFiles() {
      return flowFiles;
    }

    public String table() {
      return table;
    }

    public boolean isFragment() {
      return fragment;
    }

    /** Whether FlowFiles were left only because another task has their table. */
    public boolean metBusyTable() {
      return turn.metBusyTable();
    }

    public boolean leftSome() {
      return turn.passedSome() || !gaps.isEmpty();
    }

    public void succeeded() {
      backoff.succeeded(table);
    }

    @Override
    public List<FlowFile> matching(Predicate<FlowFile> test) {
      List<FlowFile> found = new ArrayList<>();
      queue.look(
          session,
          flowFile -> {
            if (test.test(flowFile) && isForTable(flowFile)) {
              found.add(flowFile);
            }
          });
      return found;
    }

    @Override
    public boolean anyMatches(Predicate<FlowFile> test) {
      AtomicBoolean found = new AtomicBoolean();
      queue.get(
          session,
          flowFile -> {
            found.compareAndSet(false, test.test(flowFile) && isForTable(flowFile));
            return found.get() ? REJECT_AND_TERMINATE : REJECT_AND_CONTINUE;
          });
      return found.get();
    }

    @Override
    public List<FlowFile> borrow() {
      List<FlowFile> taken =
          queue.get(session, f -> isForTable(f) ? ACCEPT_AND_CONTINUE : REJECT_AND_CONTINUE);
      borrowed.addAll(taken);
      return taken;
    }

    /**
     * Ends the session and returns the FlowFiles to the queue. Their order is kept, except for
     * appends, where it does not matter.
     */
    public void putBack(ProcessSessionFactory sessions) {
      if (mode == WriteMode.APPEND) {
        session.rollback();
      } else {
        queue.putBack(
            sessions, session, ImmutableList.copyOf(Iterables.concat(flowFiles, borrowed)));
      }
    }

    public Duration failingFor() {
      return backoff.failingFor(table);
    }

    public void backOff() {
      backoff.failed(table);
    }

    @Override
    public void close() {
      turn.close();
    }

    private boolean isForTable(FlowFile flowFile) {
      return PutQueue.this.table(flowFile).equals(table);
    }

    private FlowFileFilter.FlowFileFilterResult offer(FlowFile flowFile) {
      String target = PutQueue.this.table(flowFile);
      if (waitsBehindGap(flowFile, target)) {
        return REJECT_AND_CONTINUE;
      }
      if (size.count == 0) {
        if (!turn.startsWith(flowFile, target)) {
          return REJECT_AND_CONTINUE;
        }
        table = target;
        fragment = isFragmentOfGroup(flowFile);
      } else if (complete || !target.equals(table)) {
        complete |= target.equalsIgnoreCase(table);
        return REJECT_AND_CONTINUE;
      } else if (isFragmentOfGroup(flowFile) || size.bytes + flowFile.getSize() > maxBytes) {
        complete = true;
        return REJECT_AND_CONTINUE;
      }
      size.add(flowFile);
      complete = fragment || size.isFull();
      return complete ? ACCEPT_AND_TERMINATE : ACCEPT_AND_CONTINUE;
    }

    /**
     * Whether the FlowFile is from a changelog scan that must wait for an earlier scan. Later
     * FlowFiles are allowed to overtake it, because the missing scan may be among them.
     */
    private boolean waitsBehindGap(FlowFile flowFile, String target) {
      if (!gaps.containsKey(target) || !FlowFileOrigin.isFromScan(flowFile)) {
        return false;
      }
      ScanNumber scan = FlowFileOrigin.scanNumber(flowFile);
      return scan != null && gaps.get(target).stream().anyMatch(gap -> gap.holdsUp(scan));
    }
  }
}
