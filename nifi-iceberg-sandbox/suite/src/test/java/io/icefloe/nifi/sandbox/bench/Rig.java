package io.icefloe.nifi.sandbox.bench;

import com.google.common.base.Preconditions;
import com.google.common.collect.Maps;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.testing.Warehouse;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.io.InputStreamCallback;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessSession;
import org.apache.nifi.util.SharedSessionState;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/**
 * One scheduled processor. Content is in files, as in NiFi's content repository: nifi-mock would
 * hold it on the heap and copy it whenever an attribute is written.
 */
final class Rig {
  private static final int BUFFER = 1 << 16;

  private final TestRunner runner;
  private final ControllerService catalog;
  private final Path folder;
  private final SharedSessionState state;
  private final Map<Long, Path> content = new ConcurrentHashMap<>();
  private final List<Session> sessions = new CopyOnWriteArrayList<>();

  Rig(Class<? extends Processor> type, Warehouse warehouse, Table table, Path folder) {
    this.runner = TestRunners.newTestRunner(type);
    this.folder = folder;
    this.state = new SharedSessionState(runner.getProcessor(), new AtomicLong());
    this.catalog = Runners.register(runner, warehouse);
    runner.setProperty("table-name", Tables.name(table));
  }

  /** Appends, as NiFi does. Truncating a file makes ext4 write it to disk as soon as it closes. */
  static OutputStream appendTo(Path file) throws IOException {
    return new BufferedOutputStream(Files.newOutputStream(file, StandardOpenOption.APPEND), BUFFER);
  }

  Rig set(String property, Object value) {
    runner.setProperty(property, value.toString());
    return this;
  }

  Rig set(String property, Format.Service<?> service) throws InitializationException {
    service.enable(runner, property);
    return set(property, property);
  }

  Rig start() {
    runner.run(0, false, true);
    return this;
  }

  /** Lets go of the threads and file systems, which would count towards every later heap. */
  void stop() {
    runner.run(0, true, false);
    runner.disableControllerService(catalog);
  }

  /** Returns what a FlowFile without content sets off. */
  List<Output> trigger() throws IOException {
    return send(List.of(new Output(Files.createTempFile(folder, "trigger", ""), Map.of())));
  }

  /** Returns what went to success, once the queue is empty. */
  List<Output> send(List<Output> flowFiles) throws IOException {
    for (Output input : flowFiles) {
      long size = Files.size(input.content);
      MockFlowFile flowFile =
          new MockFlowFile(state.nextFlowFileId()) {
            @Override
            public long getSize() {
              return size;
            }
          };
      flowFile.putAttributes(Maps.filterKeys(input.attributes, name -> !name.equals("uuid")));
      content.put(flowFile.getId(), input.content);
      state.getFlowFileQueue().offer(flowFile);
    }
    while (!state.getFlowFileQueue().isEmpty()) {
      runner.getProcessor().onTrigger(runner.getProcessContext(), this::newSession);
      List<Object> faults = new ArrayList<>();
      routed("failure").forEach(failed -> faults.add(failed.getAttribute("iceberg.error")));
      runner.getLogger().getErrorMessages().forEach(error -> faults.add(error.getMsg()));
      Preconditions.checkState(faults.isEmpty(), "The processor failed: %s", faults);
    }
    return routed("success")
        .map(f -> new Output(content.get(f.getId()), f.getAttributes()))
        .toList();
  }

  private Stream<MockFlowFile> routed(String relationship) {
    return sessions.stream().flatMap(s -> s.getFlowFilesForRelationship(relationship).stream());
  }

  private ProcessSession newSession() {
    Session session = new Session();
    sessions.add(session);
    return session;
  }

  /** A FlowFile on its way between processors. */
  record Output(Path content, Map<String, String> attributes) {
    static List<Output> of(List<Path> contents) {
      return contents.stream().map(content -> new Output(content, Map.of())).toList();
    }
  }

  /**
   * Like NiFi's streams, it can go back to a mark however far that is, as schema inference needs.
   */
  private static final class Content extends BufferedInputStream {
    private final FileChannel file;
    private long mark;

    Content(FileChannel file) {
      super(Channels.newInputStream(file), BUFFER);
      this.file = file;
    }

    @Override
    public synchronized void mark(int limit) {
      try {
        mark = file.position() - (count - pos);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public synchronized void reset() throws IOException {
      file.position(mark);
      pos = count;
    }
  }

  private final class Session extends MockProcessSession {
    Session() {
      super(state, runner.getProcessor(), runner.getStateManager());
    }

    @Override
    public OutputStream write(FlowFile flowFile) {
      try {
        Path file = Files.createTempFile(folder, "content", "");
        content.put(flowFile.getId(), file);
        return appendTo(file);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public InputStream read(FlowFile flowFile) {
      try {
        return new Content(FileChannel.open(content.get(flowFile.getId())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void read(FlowFile flowFile, InputStreamCallback callback) {
      try (InputStream in = read(flowFile)) {
        callback.process(in);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
