package io.icefloe.nifi.processors.put.queue;

import java.util.List;
import java.util.function.Predicate;
import org.apache.nifi.flowfile.FlowFile;

/** The FlowFiles that are still queued for the table which a task of PutIceberg is working on. */
public interface WaitingFlowFiles {
  /**
   * The queued FlowFiles that pass the test. They stay in the queue, and those that NiFi has
   * swapped to disk are not seen.
   */
  List<FlowFile> matching(Predicate<FlowFile> test);

  /** Whether any queued FlowFile passes the test. The search stops at the first that does. */
  boolean anyMatches(Predicate<FlowFile> test);

  /**
   * Takes the queued FlowFiles into the task's session to read them. The task must put them back.
   */
  List<FlowFile> borrow();
}
