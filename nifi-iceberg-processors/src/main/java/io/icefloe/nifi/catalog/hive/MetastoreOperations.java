package io.icefloe.nifi.catalog.hive;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.catalog.table.MetadataPointer;
import io.icefloe.nifi.catalog.table.MissingNames;
import io.icefloe.nifi.catalog.table.PointerOperations;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ExponentialBackoff;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.MetadataFile;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.thrift.TException;

/**
 * Commits by changing a table's entry in the metastore, under the lock that other writers take.
 * Where they take none, it relies on a {@link ConditionalAlter} as they do.
 *
 * <p>Iceberg's {@code HiveTableOperations} is not used, because it can delete the metadata file
 * that it has just committed, when a heartbeat or its status check fails (fixed in 1.4.0 and
 * 1.8.0). {@code
 * MetastoreFaultsIT.aLockThatExpiresDuringTheCommitBreaksTheTableOnlyForIcebergsOwnCatalog} shows
 * the heartbeat case.
 *
 * <p>Here the change is sent once. After that, the new metadata file is deleted only if the
 * metastore refused the change and the table's history shows that it was not applied.
 */
final class MetastoreOperations extends PointerOperations {
  static final String LOCK_ENABLED = "engine.hive.lock-enabled";

  private final MetastoreClient metastore;
  private final MetastoreSettings settings;
  private final HadoopUser hadoopUser;
  private final String database;
  private final String table;

  MetastoreOperations(
      MetastoreClient metastore,
      MetastoreSettings settings,
      HadoopUser hadoopUser,
      FileIO io,
      TableIdentifier name) {
    super(io);
    this.metastore = metastore;
    this.settings = settings;
    this.hadoopUser = hadoopUser;
    this.database = name.namespace().level(0).toLowerCase(Locale.ROOT);
    this.table = name.name().toLowerCase(Locale.ROOT);
  }

  private @Nullable Table entry() {
    try {
      return metastore.read(
          client -> WholeEntry.fetch(client, new GetTableRequest(database, table)));
    } catch (NoSuchObjectException e) {
      return null;
    } catch (TException e) {
      throw Fault.of(e);
    }
  }

  @Override
  protected @Nullable MetadataPointer locate() {
    Table entry = entry();
    metastore.catchUp();
    return entry == null ? null : new MetadataPointer(TableEntry.metadataLocation(entry));
  }

  @Override
  protected void checkCommit(@Nullable TableMetadata base, TableMetadata next) {
    if (!takesLock(base == null ? next : base) && !IcebergLibrary.INSTANCE.commitsWithoutLocks()) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          LOCK_ENABLED
              + " is false, so other writers take no metastore lock and a commit from here could"
              + " erase theirs. The table can be read. To write it, set that property to true, or "
              + IcebergLibrary.USE_LATEST_NAR
              + ".");
    }
  }

  private boolean takesLock(TableMetadata metadata) {
    return metadata.propertyAsBoolean(
        LOCK_ENABLED, settings.conf.getBoolean("iceberg." + LOCK_ENABLED, true));
  }

  @Override
  protected void updatePointer(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file) {
    String userName = hadoopUser.user().getShortUserName();
    if (from == null) {
      Table entry = TableEntry.blank(database, table, userName);
      new TableEntry(entry, settings).pointAt(null, next, file);
      try {
        publish(null, file, client -> client.create_table(entry));
      } catch (Error e) {
        throw new CommitStateUnknownException(e);
      }
      return;
    }
    boolean sent = false;
    try (TableLock lock =
        takesLock(requireNonNull(base))
            ? new TableLock(metastore, settings, database, table)
            : null) {
      if (lock != null) {
        lock.acquire(userName);
      }
      Table entry = entry();
      if (entry == null) {
        throw MissingNames.dropped();
      }
      if (!from.location().equals(TableEntry.metadataLocation(entry))) {
        throw conflict();
      }
      if (lock != null) {
        lock.confirm();
      }
      Table unchanged = new Table(entry);

      new TableEntry(entry, settings).pointAt(base, next, file);
      EnvironmentContext context = ConditionalAlter.expecting(from.location());
      sent = true;
      publish(
          from.location(),
          file,
          client -> {
            if (lock == null) {
              metastore.conditionalAlter.requireSupport(client, unchanged);
            }
            client.alter_table_with_environment_context(database, table, entry, context);
          });
    } catch (TException e) {
      throw Fault.of(e);
    } catch (Error e) {
      if (sent) {
        throw new CommitStateUnknownException(e);
      }
      throw e;
    }
  }

  /** Removes the entry, and no file. Returns false if there is none. */
  boolean drop() {
    return changeEntry(entry -> client -> client.drop_table(database, table, false));
  }

  void rename(String newDatabase, String newName) {
    boolean found =
        changeEntry(
            entry -> {
              if (!"EXTERNAL_TABLE".equals(entry.getTableType())) {
                throw Fault.permanent(
                    ErrorCode.UNSUPPORTED,
                    "it is a managed table, so the metastore would move its folder away from where its metadata points. First make it an external table, by setting its property EXTERNAL to TRUE in Hive.");
              }
              EnvironmentContext context =
                  ConditionalAlter.expecting(TableEntry.metadataLocation(entry));
              entry.setDbName(newDatabase);
              entry.setTableName(newName);
              return client ->
                  client.alter_table_with_environment_context(database, table, entry, context);
            });
    if (!found) {
      throw MissingNames.dropped();
    }
  }

  /**
   * Sends a change that is made from the latest entry. It holds the lock that commits take, since a
   * rename writes the whole entry back, and would undo a commit that came in between.
   */
  private boolean changeEntry(Function<Table, MetastoreClient.Command> change) {
    TableMetadata metadata = current();
    if (metadata == null) {
      return false;
    }
    checkCommit(metadata, metadata);
    try (TableLock lock =
        takesLock(metadata) ? new TableLock(metastore, settings, database, table) : null) {
      if (lock != null) {
        lock.acquire(hadoopUser.user().getShortUserName());
      }
      Table entry = entry();
      if (entry == null) {
        return false;
      }
      Table unchanged = new Table(entry);
      MetastoreClient.Command command = change.apply(entry);
      return metastore.attempt(
          client -> {
            if (lock == null) {
              metastore.conditionalAlter.requireSupport(client, unchanged);
            }
            command.on(client);
            return true;
          });
    } catch (TException e) {
      throw ConditionalAlter.isConflict(e) ? conflict() : Fault.of(e);
    }
  }

  private void publish(@Nullable String from, String file, MetastoreClient.Command change) {
    try {
      metastore.send(change);
    } catch (Fault notSent) {
      throw notSent;
    } catch (LinkageError e) {
      // A missing class would fail every retry too. Treat it as a refusal, because an unknown
      // outcome would be retried for ever.
      checkRefusal(from, file, e);
    } catch (TException | RuntimeException e) {
      // A temporary error is not a refusal. The metastore may have lost the reply of its own
      // database, after the change was stored.
      boolean refused =
          e instanceof TException
              && !MetastoreConnection.isBroken((TException) e)
              && !Fault.of(e).isTemporary();
      if (refused) {
        checkRefusal(from, file, e);
      } else {
        awaitCommit(file, e);
      }
    }
  }

  /**
   * Checks an error against the table's history, because a metastore listener can fail after the
   * change has been applied. Returns if the commit was applied, and throws otherwise.
   */
  private void checkRefusal(@Nullable String from, String file, Throwable refusal) {
    Set<String> history;
    try {
      history = history();
    } catch (RuntimeException e) {
      refusal.addSuppressed(e);
      throw new CommitStateUnknownException(refusal);
    }
    if (history.contains(file)) {
      return;
    }
    if (from != null && !history.contains(from)) {
      throw new CommitStateUnknownException(refusal);
    }
    if (refusal instanceof AlreadyExistsException || ConditionalAlter.isConflict(refusal)) {
      throw conflict();
    }
    throw Fault.of(refusal);
  }

  /**
   * Polls for a commit whose reply was lost, and throws an unknown outcome if it does not appear.
   * The caller still holds the lock, if there is one, so that a delayed call cannot overwrite
   * another writer's commit during the wait.
   */
  private void awaitCommit(String file, Exception lostReply) {
    ExponentialBackoff backoff = MetastoreSettings.polling();

    CommitStateUnknownException unknown = new CommitStateUnknownException(lostReply);
    do {
      try {
        if (history().contains(file)) {
          return;
        }
      } catch (RuntimeException e) {
        if (unknown.getSuppressed().length == 0) {
          unknown.addSuppressed(e);
        }
      }
    } while (backoff.sleepWithin(settings.lostReplyMillis));
    throw unknown;
  }

  /** The current metadata file and the earlier ones in its metadata log. */
  private Set<String> history() {
    Set<String> files = new HashSet<>();
    MetadataPointer current = locate();
    if (current != null) {
      files.add(current.location());
      MetadataFile.read(io().newInputFile(current.location()))
          .metadata()
          .previousFiles()
          .forEach(previous -> files.add(previous.file()));
    }
    return files;
  }

  private static CommitFailedException conflict() {
    return new CommitFailedException("The table changed after it was read");
  }
}
