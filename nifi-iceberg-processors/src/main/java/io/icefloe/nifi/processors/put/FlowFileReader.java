package io.icefloe.nifi.processors.put;

import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.processors.put.input.ContentHash;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.processors.put.input.PutTables;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.inference.SchemaEvolution;
import io.icefloe.nifi.write.inference.SchemaInference;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/** Reads the content of one task's FlowFiles through that task's session. */
public final class FlowFileReader {
  private final ProcessSession session;
  private final PutSettings settings;
  private final PutInput input;
  private final PutTables tables;
  private final IdentityHashMap<FlowFile, InputIdentity> identities = new IdentityHashMap<>();
  private final Map<PendingFlowFile, String> contentHashes = new HashMap<>();

  FlowFileReader(ProcessSession session, PutSettings settings, PutInput input, PutTables tables) {
    this.session = session;
    this.settings = settings;
    this.input = input;
    this.tables = tables;
  }

  /**
   * The identity by which a replay of the FlowFile is recognised. It includes a hash of the
   * content, because a FlowFile that goes round a loop in the flow keeps its uuid. A scan's split
   * is named by its index, because it gets a new uuid when the scan emits it again. A routed part
   * is named by its FlowFile, and by which of the records it has.
   */
  public InputIdentity identity(PendingFlowFile pending) {
    FlowFile flowFile = pending.flowFile();
    InputIdentity whole = identities.computeIfAbsent(RoutePart.whole(flowFile), this::readIdentity);
    return flowFile instanceof RoutePart
        ? new InputIdentity(
            flowFile.getEntryDate(),
            "part",
            whole.id().toString(),
            ((RoutePart) flowFile).selection().toString())
        : whole;
  }

  /** A hash that is the same for the FlowFile and its replay, even if the source wrote it anew. */
  public String contentHash(PendingFlowFile pending) {
    return contentHashes.computeIfAbsent(pending, unused -> hash(pending.flowFile(), true));
  }

  /** Reads the FlowFile for columns that the table lacks and adds them, if it is set to evolve. */
  public void evolveSchema(PendingFlowFile pending, Table table) {
    evolveSchema(pending, table, addsColumn -> table);
  }

  /** Gives the table to evolve. It is asked only if there is something to change. */
  interface Target {
    Table toEvolve(boolean addsColumn);
  }

  void evolveSchema(PendingFlowFile pending, Table table, Target target) {
    SchemaInference needs = tables.evolutionFor(session, pending.flowFile(), table);
    if (needs != null) {
      SchemaEvolution.apply(target.toEvolve(SchemaEvolution.addsColumn(table, needs)), needs);
    }
  }

  /** Whether a FlowFile fails if the table has a column that its records lack. */
  boolean refusesAbsentColumns() {
    return input.refusesAbsentColumns();
  }

  /** Throws if the operation cannot be done on the table, whatever the FlowFile's rows. */
  void requireWritable(PendingFlowFile pending, Table table, WriteOperation operation) {
    operation.explain(table);
    tables.requireWritable(table, pending.flowFile().getAttributes());
  }

  /** Passes the FlowFile's rows to the sink. The result replaces that of any earlier reading. */
  public RecordCounts readRows(
      PendingFlowFile pending, Table table, WriteOperation operation, ChangeSink sink) {
    discardReading(pending);
    ChangeSink guarded = operation.guard(sink, table, settings.options());
    pending.setReading(input.read(session, pending.flowFile(), table, guarded));
    return pending.counts();
  }

  /** Whether to try {@link #readRowsIfTheyFit} before {@link #evolveSchema}. */
  public boolean mayEvolveLate() {
    return input.mayEvolveLate();
  }

  /**
   * As {@link #readRows}, but returns false at the first record that does not fit the table as it
   * is. The caller then discards what the sink has, evolves the table and reads the FlowFile again.
   */
  public boolean readRowsIfTheyFit(
      PendingFlowFile pending, Table table, WriteOperation operation, ChangeSink sink) {
    discardReading(pending);
    PutInput.Reading reading =
        input.readIfItFits(
            session, pending.flowFile(), table, operation.guard(sink, table, settings.options()));
    if (reading != null) {
      pending.setReading(reading);
    }
    return reading != null;
  }

  /**
   * Marks a FlowFile as committed earlier. It is still read, because the crash that caused the
   * replay may also have lost its FlowFile of bad records. A permanent failure to read it is
   * ignored, since its rows are in the table already.
   */
  public void acceptReplay(PendingFlowFile pending, Table table, @Nullable Long snapshotId) {
    discardReading(pending);
    Map<String, String> attributes = pending.flowFile().getAttributes();
    pending.tryStep(
        () -> {
          ChangeSink sink =
              settings
                  .operation(table, attributes)
                  .guard(ChangeSink.NOWHERE, table, settings.options());
          pending.setReading(input.readReplay(session, pending.flowFile(), table, sink));
        });
    pending.committedEarlier(snapshotId);
  }

  /** Forgets the last reading, and removes the FlowFiles of bad records that it made. */
  void discardReading(PendingFlowFile pending) {
    pending.invalidRecords().forEach(session::remove);
    pending.setReading(PutInput.Reading.NONE);
  }

  private InputIdentity readIdentity(FlowFile flowFile) {
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    boolean split = FlowFileOrigin.isFromScan(flowFile) && index != null;
    String name =
        split
            ? flowFile.getAttribute(Attributes.SCAN_ID) + "/" + index
            : flowFile.getAttribute(CoreAttributes.UUID.key());
    return new InputIdentity(flowFile.getEntryDate(), "flowfile", name, hash(flowFile, split));
  }

  private String hash(FlowFile flowFile, boolean rowsOnly) {
    if (rowsOnly && input.readsParquet()) {
      return ContentHash.ofParquetRows(() -> session.read(flowFile), flowFile.getSize()).toString();
    }
    HashCode[] hash = new HashCode[1];
    session.read(
        flowFile, in -> hash[0] = rowsOnly ? ContentHash.ofRows(in) : ContentHash.ofBytes(in));
    return hash[0].toString();
  }
}
