package io.icefloe.nifi.table;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Collections;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Shows a table as if one of its branches were main. Code that reads the current snapshot, or
 * commits a new one, then works on the branch without knowing of it. Iceberg's own {@code toBranch}
 * would have to be passed to every such place, and 1.1.0 has it only for appends and deletes.
 *
 * <p>The schema, partition spec and properties belong to the whole table, and so do the files: work
 * that expires snapshots or deletes files needs {@link #wholeTable}.
 */
public final class Branch implements TableOperations {
  private final Table table;
  private final TableOperations real;
  private final String name;

  /** The last version seen, and its view. Iceberg tells versions apart by identity. */
  private TableMetadata seen;

  private TableMetadata shown;

  private Branch(Table table, String name) {
    this.table = table;
    this.real = ((HasTableOperations) table).operations();
    this.name = name;
    this.seen = real.current();
    this.shown = withBranchAsMain(seen, name);
  }

  /**
   * Returns a view of the table whose main is that branch, or the table itself for null or "main".
   * A branch that does not exist reads as main, and is made from main by the first snapshot that is
   * committed to it. The name of a tag is refused.
   */
  public static Table view(Table table, @Nullable String name) {
    Table whole = wholeTable(table);
    if (name == null || name.trim().equals(SnapshotRef.MAIN_BRANCH)) {
      return whole;
    }
    return new BaseTable(new Branch(whole, name.trim()), whole.name()) {
      private static final long serialVersionUID = 1L;

      @Override
      public FileIO io() {
        return whole.io();
      }
    };
  }

  /** The branch that a table shows, which is "main" unless it is a view. */
  public static String nameOf(Table view) {
    Branch branch = behind(view);
    return branch == null ? SnapshotRef.MAIN_BRANCH : branch.name;
  }

  public static boolean isMain(Table view) {
    return behind(view) == null;
  }

  /** The table behind a view, with its real main. Any other table is returned as it is. */
  public static Table wholeTable(Table view) {
    Branch branch = behind(view);
    return branch == null ? view : branch.table;
  }

  private static @Nullable Branch behind(Table view) {
    TableOperations ops =
        view instanceof HasTableOperations ? ((HasTableOperations) view).operations() : null;
    return ops instanceof Branch ? (Branch) ops : null;
  }

  private static TableMetadata withBranchAsMain(TableMetadata version, String name) {
    SnapshotRef ref = version.ref(name);
    if (ref == null) {
      checkNewName(version, name);
      return version;
    }
    if (ref.isTag()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, name + " is a tag, which cannot be written to. Name a branch.");
    }
    return TableMetadata.buildFrom(version)
        .setBranchSnapshot(ref.snapshotId(), SnapshotRef.MAIN_BRANCH)
        .withMetadataLocation(version.metadataFileLocation())
        .setPreviousFileLocation(null)
        .discardChanges()
        .build();
  }

  /** A slip must neither send unpublished rows to main, nor hide them in a branch of their own. */
  private static void checkNewName(TableMetadata version, String name) {
    if (name.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "the branch's name is empty. Name a branch, or main.");
    }
    for (String other :
        Iterables.concat(Collections.singleton(SnapshotRef.MAIN_BRANCH), version.refs().keySet())) {
      if (other.equalsIgnoreCase(name)) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "the table has no branch %s, but it has %s, and case matters in these names."
                    + " Write %s, or choose another name.",
                name, other, other));
      }
    }
  }

  @Override
  public synchronized TableMetadata current() {
    return show(real.current());
  }

  @Override
  public synchronized TableMetadata refresh() {
    return show(real.refresh());
  }

  @SuppressWarnings("ReferenceEquality")
  private TableMetadata show(@Nullable TableMetadata version) {
    if (version == null) {
      throw Fault.temporary(
          "the table was dropped while it was in use. Check that the right table exists,"
              + " and try again.");
    }
    if (version != seen) {
      shown = withBranchAsMain(version, name);
      seen = version;
    }
    return shown;
  }

  /**
   * Makes the same changes to the real table, but moves the branch where they move main. Only the
   * changes are carried over, which is also all that a REST catalog is sent.
   */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public synchronized void commit(TableMetadata base, TableMetadata next) {
    if (base != current()) {
      throw new CommitFailedException("The table changed after it was read");
    }
    TableMetadata.Builder changed = TableMetadata.buildFrom(seen);
    for (MetadataUpdate change : Iterables.skip(next.changes(), base.changes().size())) {
      if (change instanceof MetadataUpdate.SetSnapshotRef
          && ((MetadataUpdate.SetSnapshotRef) change).name().equals(SnapshotRef.MAIN_BRANCH)) {
        changed.setBranchSnapshot(((MetadataUpdate.SetSnapshotRef) change).snapshotId(), name);
      } else {
        change.applyTo(changed);
      }
    }
    // An expiry that saw the view would take the real main's snapshots for unused.
    if (Iterables.any(base.snapshots(), snapshot -> next.snapshot(snapshot.snapshotId()) == null)) {
      throw new UnsupportedOperationException("Snapshots cannot be expired through a branch");
    }
    real.commit(seen, changed.build());
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return real.temp(uncommitted);
  }
}
