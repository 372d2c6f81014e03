package io.icefloe.nifi.processors.put.queue;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * PutIceberg's incoming connections, with a way to put FlowFiles back that keeps their order.
 *
 * <p>Rolling a session back does not always do that. Once a connection has grown past NiFi's swap
 * threshold, whatever is added to it goes behind the FlowFiles that are in memory, whatever the
 * prioritizer says. So while the queue is long, FlowFiles that must be tried again are held in a
 * session of their own and offered before the queue's. NiFi still counts and stores them as queued.
 * They stay held while the processor is stopped, since stopping it is a common answer to an outage.
 */
public final class OrderedQueue {
  private static final Logger LOG = LoggerFactory.getLogger(OrderedQueue.class);

  /** A queue up to this length is far below NiFi's swap threshold, and quick to take whole. */
  static final int SHORT_QUEUE = 1000;

  private static final int ROLLBACK_TRIES = 5;
  private static final Duration RELEASE_INTERVAL = Duration.ofSeconds(1);

  private final Deque<FlowFile> held = new ArrayDeque<>();
  private @Nullable ProcessSession holder;

  /** Like {@link ProcessSession#get(FlowFileFilter)}, with the held FlowFiles at the front. */
  synchronized List<FlowFile> get(ProcessSession session, FlowFileFilter filter) {
    List<FlowFile> taken = new ArrayList<>();
    boolean more = true;
    for (Iterator<FlowFile> next = held.iterator(); more && next.hasNext(); ) {
      FlowFile flowFile = next.next();
      FlowFileFilterResult result = filter.filter(flowFile);
      if (result.isAccept()) {
        taken.add(flowFile);
        next.remove();
      }
      more = result.isContinue();
    }
    if (!taken.isEmpty()) {
      requireNonNull(holder).migrate(session, taken);
    }
    if (more) {
      taken.addAll(session.get(filter));
    }
    return taken;
  }

  /** Shows each waiting FlowFile that is in memory to {@code viewer}, and takes none. */
  void look(ProcessSession session, Consumer<FlowFile> viewer) {
    get(session, viewing(viewer));
  }

  /** Ends the session, and makes its FlowFiles, which must be unchanged, the next to be taken. */
  synchronized void putBack(
      ProcessSessionFactory sessions, ProcessSession session, List<FlowFile> flowFiles) {
    if (held.isEmpty() && isShort(session, flowFiles.size())) {
      rollBackInOrder(session, flowFiles);
      return;
    }
    if (holder == null) {
      holder = sessions.createSession();
      Thread thread = new Thread(this::releaseOnceShort, "PutIceberg-held-FlowFiles");
      thread.setDaemon(true);
      thread.start();
    }
    session.migrate(holder, flowFiles);
    Lists.reverse(flowFiles).forEach(held::addFirst);
    session.rollback();
  }

  /** Gives the held FlowFiles back to their queue, whatever its length. */
  public synchronized void release() {
    ProcessSession session = holder;
    holder = null;
    held.clear();
    if (session != null) {
      session.rollback();
    }
  }

  /**
   * Runs in a thread of its own, because NiFi does not trigger a processor whose only FlowFiles are
   * the held ones, and a user may be emptying the queue of a processor that is stopped.
   */
  private void releaseOnceShort() {
    try {
      do {
        Uninterruptibles.sleepUninterruptibly(RELEASE_INTERVAL);
      } while (!releaseIfShort());
    } catch (RuntimeException e) {
      // NiFi has terminated the processor, and taken the FlowFiles back itself.
      LOG.info("The held FlowFiles are no longer this processor's", e);
      forget();
    }
  }

  private synchronized boolean releaseIfShort() {
    if (holder != null && !held.isEmpty()) {
      if (!isShort(holder, held.size())) {
        return false;
      }
      rollBackInOrder(holder, new ArrayList<>(held));
    }
    release();
    return true;
  }

  private synchronized void forget() {
    holder = null;
    held.clear();
  }

  /** NiFi's count of a queue includes the FlowFiles that sessions have taken from it. */
  private static boolean isShort(ProcessSession session, int taken) {
    return session.getQueueSize().getObjectCount() <= Math.max(taken, SHORT_QUEUE);
  }

  /**
   * Rolls the session back, and checks that its FlowFiles are at the front of the queue again. A
   * connection that has once swapped FlowFiles to disk keeps adding at the back, even when it is
   * short again. In that case the whole queue is taken and rolled back together, which makes NiFi
   * sort it.
   */
  private static void rollBackInOrder(ProcessSession session, List<FlowFile> flowFiles) {
    for (int tries = 1; ; tries++) {
      session.rollback();
      Set<Long> behind = flowFiles.stream().map(FlowFile::getId).collect(toSet());
      session.get(viewing(flowFile -> behind.remove(flowFile.getId())));
      if (behind.isEmpty() || tries == ROLLBACK_TRIES) {
        return;
      }
      List<FlowFile> taken;
      do {
        taken = session.get(flowFile -> FlowFileFilterResult.ACCEPT_AND_CONTINUE);
      } while (!taken.isEmpty());
    }
  }

  private static FlowFileFilter viewing(Consumer<FlowFile> viewer) {
    return flowFile -> {
      viewer.accept(flowFile);
      return FlowFileFilterResult.REJECT_AND_CONTINUE;
    };
  }
}
