package io.icefloe.nifi.catalog.table;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenOperations;
import io.icefloe.nifi.table.MetadataFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadata.MetadataLogEntry;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Loads and commits a table through a pointer to its metadata file, wherever that pointer is kept.
 *
 * <p>A commit either returns, having applied; or throws {@link CommitStateUnknownException}, and
 * may have applied; or throws anything else, and has not and never will.
 */
public abstract class PointerOperations implements TableOperations {

  private static final Pattern VERSION = Pattern.compile("/(\\d{1,9})-[^/]*$");

  private final FileIO io;
  private @Nullable MetadataPointer pointer;
  private @Nullable MetadataFile loaded;
  private boolean stale = true;

  protected PointerOperations(FileIO io) {
    this.io = io;
  }

  /** The pointer as it is now, or null if there is no such table. */
  protected abstract @Nullable MetadataPointer locate();

  /** Where to write {@code next}, under a name that nobody else will use. */
  protected String newFileLocation(@Nullable MetadataPointer from, TableMetadata next) {
    Matcher previous = VERSION.matcher(from == null ? "" : from.location());
    int version = previous.find() ? Integer.parseInt(previous.group(1)) + 1 : 0;
    return temp(next)
        .metadataFileLocation(
            String.format(Locale.ROOT, "%05d-%s%s", version, UUID.randomUUID(), extension(next)));
  }

  /**
   * Atomically moves the pointer from {@code from} to {@code file}, with the three outcomes that
   * the class comment lists. The caller treats an {@link Error} as "not applied", so an error after
   * the change was sent must be wrapped in {@link CommitStateUnknownException}.
   */
  protected abstract void updatePointer(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file);

  /** Throws if this kind of catalog must not make this change. */
  protected void checkCommit(@Nullable TableMetadata base, TableMetadata next) {}

  @Override
  public final synchronized @Nullable TableMetadata current() {
    if (stale) {
      return refresh();
    }
    return loaded == null ? null : loaded.metadata();
  }

  @Override
  public final synchronized @Nullable TableMetadata refresh() {
    MetadataPointer latest = locate();
    while (latest != null && !latest.equals(pointer)) {
      try {
        load(latest);
      } catch (NotFoundException e) {
        // Another writer may have committed and deleted this file since the pointer was read. The
        // file is really missing only if the pointer has not moved.
        MetadataPointer missing = latest;
        latest = locate();
        if (missing.equals(latest)) {
          throw e;
        }
      }
    }
    if (latest == null && loaded != null) {
      throw MissingNames.dropped();
    }
    stale = false;
    return loaded == null ? null : loaded.metadata();
  }

  private void load(MetadataPointer latest) {
    MetadataFile file = RecentMetadata.read(io, latest.location());
    // Format v1 need not have a UUID.
    String known = loaded == null ? null : loaded.metadata().uuid();
    if (known != null) {
      file.checkSameTable(known);
    }
    loaded = file;
    pointer = latest;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Iceberg tells versions apart by identity.
  public final synchronized void commit(@Nullable TableMetadata base, TableMetadata next) {
    List<String> written = new ArrayList<>();
    try {
      if (base != current()) {
        throw new CommitFailedException("The table changed after it was read");
      }
      if (base == next) {
        return;
      }
      if (loaded != null) {
        loaded.checkWritable();
      }
      checkCommit(base, next);
      String file = newFileLocation(pointer, next);
      written.add(file);
      stale = true;
      TableMetadataParser.write(next, io.newOutputFile(file));
      updatePointer(pointer, base, next, file);
    } catch (CommitStateUnknownException e) {
      throw e;
    } catch (CommitFailedException | NoSuchTableException e) {
      Storage.discard(io, written);
      throw e;
    } catch (RuntimeException | Error e) {
      Storage.discard(io, written);
      // Throwing a Fault tells the committer that the commit is known not to have been applied.
      throw Fault.of(e);
    }
    if (base != null) {
      discardOldFiles(base, next);
    }
  }

  private void discardOldFiles(TableMetadata base, TableMetadata next) {
    if (next.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
      Set<MetadataLogEntry> kept = new HashSet<>(next.previousFiles());
      Storage.discard(
          io,
          base.previousFiles().stream()
              .filter(entry -> !kept.contains(entry))
              .map(MetadataLogEntry::file)
              .collect(toList()));
    }
  }

  @Override
  public final FileIO io() {
    return io;
  }

  @Override
  public final String metadataFileLocation(String name) {
    return temp(Objects.requireNonNull(current())).metadataFileLocation(name);
  }

  /** Such as {@code .gz.metadata.json}. */
  protected static String extension(TableMetadata metadata) {
    return TableMetadataParser.getFileExtension(
        metadata.property(
            TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT));
  }

  @Override
  public final LocationProvider locationProvider() {
    return temp(Objects.requireNonNull(current())).locationProvider();
  }

  /** The table as a transaction sees it, which may be before it exists. */
  @Override
  public final TableOperations temp(TableMetadata uncommitted) {
    return new FrozenOperations(io, uncommitted);
  }
}
