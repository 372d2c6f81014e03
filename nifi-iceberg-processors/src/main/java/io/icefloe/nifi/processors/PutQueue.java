package io.icefloe.nifi.processors;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_CONTINUE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;

import io.icefloe.nifi.processors.PutProperties.BatchBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/**
 * Chooses what a task of PutIceberg takes from the queue: one fragment, or a batch for one table.
 * Once a table's FlowFile is passed over, so are its later ones, which keeps them in order.
 */
final class PutQueue {
  private final ProcessContext context;
  private final WriteMode mode;
  private final BatchBy batchBy;
  private final int maxFlowFiles;
  private final long maxBytes;
  private final long maxWaitMillis;
  private final Backoff backoff = new Backoff();
  private final Set<String> busyTables = ConcurrentHashMap.newKeySet();

  PutQueue(ProcessContext context) {
    this.context = context;
    this.mode = WriteMode.of(context);
    this.batchBy = Settings.choice(context, PutProperties.BATCH_BY, BatchBy.class);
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

  /** Takes the next work. Close it once its FlowFiles are routed or back in the queue. */
  Work take(ProcessSession session) {
    Work work = new Work(maxWaitMillis > 0 ? stillFilling(session) : new HashSet<>());
    try {
      // Each call gives the FlowFiles of one incoming connection.
      List<FlowFile> taken;
      do {
        taken = session.get(work::offer);
        work.flowFiles.addAll(taken);
      } while (!taken.isEmpty() && !work.closed);
      return work;
    } catch (RuntimeException e) {
      work.close();
      throw e;
    }
  }

  /** Takes the other waiting FlowFiles of a table, to look at and put back. */
  List<FlowFile> takeAll(ProcessSession session, String table) {
    return session.get(f -> table(f).equals(table) ? ACCEPT_AND_CONTINUE : REJECT_AND_CONTINUE);
  }

  private Set<String> stillFilling(ProcessSession session) {
    Map<String, Load> loads = new HashMap<>();
    Set<String> ready = new HashSet<>();
    long due = System.currentTimeMillis() - maxWaitMillis;
    session.get(
        flowFile -> {
          String table = table(flowFile);
          Load load = loads.computeIfAbsent(table, unused -> new Load());
          load.add(flowFile);
          long queued = Math.max(flowFile.getLastQueueDate(), flowFile.getEntryDate());
          if (isFragment(flowFile) || load.isFull() || queued <= due) {
            ready.add(table);
          }
          return REJECT_AND_CONTINUE;
        });
    Set<String> filling = new HashSet<>(loads.keySet());
    filling.removeAll(ready);
    return filling;
  }

  private boolean isFragment(FlowFile flowFile) {
    return batchBy == BatchBy.FRAGMENTS
        || (batchBy == BatchBy.AUTO
            && (mode == WriteMode.OVERWRITE || Lineage.isFromScan(flowFile)));
  }

  /** Where the order of batches decides the rows, a table has one task at a time. */
  private boolean needsOrder(FlowFile flowFile) {
    return mode == WriteMode.UPSERT
        || (mode == WriteMode.OVERWRITE
            && (!isFragment(flowFile) || flowFile.getAttribute(Attributes.FRAGMENT_ID) == null));
  }

  private String table(FlowFile flowFile) {
    try {
      return TableAddress.label(context, flowFile.getAttributes());
    } catch (RuntimeException e) {
      // Taken by itself, it meets the same exception again and goes to failure.
      return "FlowFile " + flowFile.getId();
    }
  }

  private final class Load {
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

  /** What one task has taken. */
  final class Work implements AutoCloseable {
    private final List<FlowFile> flowFiles = new ArrayList<>();
    private final Set<String> passedOver;
    private final Load load = new Load();
    private String table = "";
    private boolean fragment;
    private boolean closed;
    private @Nullable String claim;
    private boolean metBusyTable;

    private Work(Set<String> passedOver) {
      this.passedOver = passedOver;
    }

    List<FlowFile> flowFiles() {
      return flowFiles;
    }

    String table() {
      return table;
    }

    boolean isFragment() {
      return fragment;
    }

    /** Whether FlowFiles were left only because another task has their table. */
    boolean metBusyTable() {
      return metBusyTable;
    }

    boolean leftSome() {
      return !passedOver.isEmpty();
    }

    void succeeded() {
      backoff.succeeded(table);
    }

    void backOff() {
      backoff.failed(table);
    }

    @Override
    public void close() {
      if (claim != null) {
        busyTables.remove(claim);
      }
    }

    private FlowFileFilter.FlowFileFilterResult offer(FlowFile flowFile) {
      String its = PutQueue.this.table(flowFile);
      if (load.count == 0) {
        if (!start(flowFile, its)) {
          passedOver.add(its);
          return REJECT_AND_CONTINUE;
        }
      } else if (closed || !its.equals(table)) {
        closed |= its.equalsIgnoreCase(table);
        return REJECT_AND_CONTINUE;
      } else if (PutQueue.this.isFragment(flowFile) || load.bytes + flowFile.getSize() > maxBytes) {
        closed = true;
        return REJECT_AND_CONTINUE;
      }
      load.add(flowFile);
      closed = fragment || load.isFull();
      return closed ? ACCEPT_AND_TERMINATE : ACCEPT_AND_CONTINUE;
    }

    private boolean start(FlowFile flowFile, String its) {
      if (passedOver.contains(its) || backoff.isWaiting(its)) {
        return false;
      }
      if (needsOrder(flowFile)) {
        // Hive ignores case, so two spellings may be one table.
        String name = its.toLowerCase(Locale.ROOT);
        if (!busyTables.add(name)) {
          metBusyTable = true;
          return false;
        }
        claim = name;
      }
      table = its;
      fragment = PutQueue.this.isFragment(flowFile);
      return true;
    }
  }
}
