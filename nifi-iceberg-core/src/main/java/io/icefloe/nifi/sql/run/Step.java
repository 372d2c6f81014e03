package io.icefloe.nifi.sql.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.verify.WriteChecks;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** One try at one statement: what its {@link Action} may use, and what it reports. */
public final class Step {
  public static final String ROWS_DELETED = "rowsDeleted";
  public static final String ROWS_UPDATED = "rowsUpdated";
  public static final String SNAPSHOT_ID = "snapshotId";

  private final Tables tables;
  private final RunMode mode;
  private final Trigger trigger;
  private final InputIdentity identity;
  private final ObjectNode report;
  private @Nullable String inDoubt;
  private Consumer<String> beforeSending = note -> {};
  private @Nullable TableIdentifier table;
  private @Nullable String location;

  public Step(
      Tables tables, RunMode mode, Trigger trigger, InputIdentity identity, ObjectNode report) {
    this.tables = tables;
    this.mode = mode;
    this.trigger = trigger;
    this.identity = identity;
    this.report = report.put("outcome", "changed");
  }

  /** Connects {@link #inDoubt} and {@link #sending} to the record of the script's progress. */
  public void keepNotes(@Nullable String earlier, Consumer<String> save) {
    this.inDoubt = earlier;
    this.beforeSending = save;
  }

  public Tables tables() {
    return tables;
  }

  public RunMode mode() {
    return mode;
  }

  public Trigger trigger() {
    return trigger;
  }

  /** The same for each try at this statement for this FlowFile. No value can be told from it. */
  public InputIdentity identity() {
    return identity;
  }

  public ObjectNode report() {
    return report;
  }

  /** Resolves the name of the statement's table, and reports it. */
  public TableIdentifier subject(List<String> name) {
    TableIdentifier resolved = tables.identifier(name);
    table = resolved;
    report.put("table", resolved.toString());
    return resolved;
  }

  /** Loads the statement's table. */
  public Table load(List<String> name) {
    Table loaded = tables.load(subject(name));
    location = loaded.location();
    return loaded;
  }

  /**
   * Loads a table in order to commit to it. A trial commits nothing, so it checks that it could.
   */
  public Table loadToChange(List<String> name) {
    Table loaded = load(name);
    if (mode != RunMode.APPLY) {
      WriteChecks.requireCommittable(loaded);
    }
    return loaded;
  }

  public @Nullable TableIdentifier table() {
    return table;
  }

  /** The table's location, if it was loaded. */
  public @Nullable String location() {
    return location;
  }

  /**
   * Saves a note before a change that leaves no mark in a table, such as a drop. Call it once all
   * checks have passed.
   */
  public void sending(String note) {
    beforeSending.accept(note);
  }

  /** The note of an earlier try that may have sent its change, or null if none can have. */
  public @Nullable String inDoubt() {
    return inDoubt;
  }

  public void unchanged() {
    report.put("outcome", "unchanged");
  }

  public void replayed() {
    report.put("outcome", "replayed");
  }
}
