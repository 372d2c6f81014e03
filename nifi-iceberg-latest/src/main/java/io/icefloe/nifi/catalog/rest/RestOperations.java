package io.icefloe.nifi.catalog.rest;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.icefloe.nifi.catalog.table.MissingNames;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.FrozenOperations;
import io.icefloe.nifi.table.MetadataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * Loads and commits one table of a REST catalog.
 *
 * <p>A REST commit is a list of changes, which the server applies to its newest version of the
 * table if some requirements hold. Iceberg's own operations require only what the changes touch, so
 * an expiry can remove the snapshot that the table was just rolled back to, and an append can add
 * nulls to a column that was just made required. These require all that the protocol can name.
 */
final class RestOperations implements TableOperations {
  private static final String CHECK_HISTORY = "nifi.check-history";

  private final RESTClient client;
  private final String path;
  private final FileIO io;
  private MetadataFile loaded;

  RestOperations(RESTClient client, String path, MetadataFile loaded, FileIO io) {
    this.client = client;
    this.path = path;
    this.loaded = loaded;
    this.io = io;
  }

  static TableReply load(RESTClient client, String path, String snapshots) {
    return client.get(
        path,
        Map.of("snapshots", snapshots),
        TableReply.class,
        Map.of(),
        ErrorHandlers.tableErrorHandler());
  }

  @Override
  public synchronized TableMetadata current() {
    return loaded.metadata();
  }

  @Override
  public synchronized TableMetadata refresh() {
    try {
      return accept(load(client, path, "all"));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw MissingNames.dropped();
    }
  }

  /**
   * Keeps the same object for the same version, because Iceberg tells versions apart by identity.
   */
  private TableMetadata accept(TableReply reply) {
    String location = reply.metadataLocation();
    if (location.isEmpty() || !location.equals(current().metadataFileLocation())) {
      MetadataFile latest = reply.metadata();
      latest.checkSameTable(current().uuid());
      loaded = latest;
    }
    return current();
  }

  @Override
  public synchronized void commit(TableMetadata base, TableMetadata next) {
    if (next.changes().isEmpty()) {
      return;
    }
    loaded.checkWritable();
    requireHistory(base);
    boolean expires =
        next.changes().stream().anyMatch(MetadataUpdate.RemoveSnapshots.class::isInstance);
    // No requirement notices a new tag or a changed property. Looking once more leaves another
    // writer only the time of one request for those.
    if ((expires || next.changes().stream().noneMatch(MetadataUpdate.AddSnapshot.class::isInstance))
        && hasMovedOn(base)) {
      throw new CommitFailedException("The table changed after it was read");
    }
    send(base, next);
    if (expires) {
      reportLostRefs(base, next);
    }
  }

  /** Nessie marks its tables with this property, and shows only their current snapshot. */
  private static void requireHistory(TableMetadata base) {
    if (base.properties().containsKey("nessie.catalog.content-id")
        && base.propertyAsBoolean(CHECK_HISTORY, true)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the catalog is Nessie, which hides a table's earlier snapshots. A FlowFile that is tried again after a crash or a lost reply is recognised by those, so its rows could be written twice. To accept that, set the table property "
              + CHECK_HISTORY
              + " to false.");
    }
  }

  /** Its failure is a fault, which tells the committer that nothing has been applied. */
  private boolean hasMovedOn(TableMetadata base) {
    try {
      return !Objects.equals(refresh().metadataFileLocation(), base.metadataFileLocation());
    } catch (RuntimeException e) {
      throw Fault.of(e);
    }
  }

  private void send(TableMetadata base, TableMetadata next) {
    List<UpdateRequirement> required = requirements(base, next);
    RepeatDetector.reset();
    TableReply reply;
    try {
      reply =
          client.post(
              path,
              new UpdateTableRequest(required, next.changes()),
              TableReply.class,
              Map.of(),
              ErrorHandlers.tableCommitHandler());
    } catch (RuntimeException e) {
      if (RepeatDetector.hasRepeated() && mayStillHold(required)) {
        throw new CommitStateUnknownException(e);
      }
      // Changes that suited the base can be invalid on a newer version, as after an upgrade of the
      // format.
      throw e instanceof BadRequestException && hasMovedOn(base)
          ? new CommitFailedException(e, "The table changed after it was read")
          : e;
    }
    try {
      accept(reply);
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  /** Whether the catalog could yet apply a request with these requirements. */
  private boolean mayStillHold(List<UpdateRequirement> required) {
    try {
      TableMetadata now = refresh();
      required.forEach(requirement -> requirement.validate(now));
      return true;
    } catch (RuntimeException e) {
      return !(e instanceof CommitFailedException);
    }
  }

  private static List<UpdateRequirement> requirements(TableMetadata base, TableMetadata next) {
    List<UpdateRequirement> required =
        new ArrayList<>(
            List.of(
                new UpdateRequirement.AssertTableUUID(base.uuid()),
                new UpdateRequirement.AssertCurrentSchemaID(base.currentSchemaId()),
                new UpdateRequirement.AssertLastAssignedFieldId(base.lastColumnId()),
                new UpdateRequirement.AssertDefaultSpecID(base.defaultSpecId()),
                new UpdateRequirement.AssertLastAssignedPartitionId(base.lastAssignedPartitionId()),
                new UpdateRequirement.AssertDefaultSortOrderID(base.defaultSortOrderId())));
    Set<String> refs = new TreeSet<>(Sets.union(base.refs().keySet(), next.refs().keySet()));
    refs.add(SnapshotRef.MAIN_BRANCH);
    for (String name : refs) {
      SnapshotRef ref = base.ref(name);
      required.add(
          new UpdateRequirement.AssertRefSnapshotID(name, ref == null ? null : ref.snapshotId()));
    }
    return required;
  }

  /**
   * Throws if another writer made a tag or branch on a snapshot while the request to expire it was
   * on its way. The catalog has then removed both. The fault keeps the expiry from deleting the
   * snapshot's files.
   */
  private void reportLostRefs(TableMetadata base, TableMetadata next) {
    TableMetadata.MetadataLogEntry replaced = Iterables.getLast(current().previousFiles(), null);
    if (replaced == null || replaced.file().equals(base.metadataFileLocation())) {
      return;
    }
    MetadataFile.read(io.newInputFile(replaced.file()))
        .metadata()
        .refs()
        .forEach(
            (name, ref) -> {
              if (base.ref(name) == null
                  && base.snapshot(ref.snapshotId()) != null
                  && next.snapshot(ref.snapshotId()) == null) {
                throw Fault.permanent(
                    ErrorCode.TABLE_CHANGED,
                    String.format(
                        "the tag or branch %s was made while its snapshot %d was being expired, and the catalog has removed both. No file was deleted. To get its rows back, register %s as another table before orphans are removed.",
                        name, ref.snapshotId(), replaced.file()));
              }
            });
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return temp(current()).metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return temp(current()).locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return new FrozenOperations(io, uncommitted);
  }
}
