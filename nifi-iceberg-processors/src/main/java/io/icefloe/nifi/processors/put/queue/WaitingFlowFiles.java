package io.icefloe.nifi.processors.put.queue;

import java.util.List;
import java.util.function.Predicate;
import org.apache.nifi.flowfile.FlowFile;

/** The FlowFiles that are still queued for the table which a task of PutIceberg is working on. */
public interface WaitingFlowFiles {
  /** Those that pass the test, of as many as NiFi has in memory. They stay in the queue. */
  List<FlowFile> matching(Predicate<FlowFile> test);

  /** Whether any passes the test. It looks no further than the first that does. */
  boolean anyMatches(Predicate<FlowFile> test);

  /** Takes them into the task's session, to read them. The task must then put them back. */
  List<FlowFile> borrow();
}
