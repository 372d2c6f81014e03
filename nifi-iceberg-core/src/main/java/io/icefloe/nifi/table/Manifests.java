package io.icefloe.nifi.table;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Concatenation;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.table.ManifestEntry.Status;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import javax.annotation.Nullable;
import org.apache.avro.generic.IndexedRecord;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;

/**
 * Reads manifests, and checks each against the length and counts in its manifest list.
 *
 * <p>Iceberg's own reader is not used, because it checks neither, so the files in the lost part of
 * a truncated manifest silently leave the table. {@code
 * DamagedFilesTest.manifestThatIsCutShortIsNeitherReadNorMerged} covers that. It also hides an
 * entry's status and, before 1.3.0, its sequence number.
 */
public final class Manifests {
  private static final Status[] STATUSES = Status.values();

  /** The projection for callers that need no partition values or column statistics. */
  private static final StructType SIZES =
      StructType.of(DataFile.FILE_PATH, DataFile.RECORD_COUNT, DataFile.FILE_SIZE);

  private Manifests() {}

  /** The live entries of a manifest of data files. */
  public static CloseableIterable<ManifestEntry<DataFile>> data(
      Table table, ManifestFile manifest) {
    return live(table, manifest, DataFile.class);
  }

  /** The live entries of many manifests of data files, in order. Several are fetched at a time. */
  public static CloseableIterable<ManifestEntry<DataFile>> data(
      Table table, List<ManifestFile> manifests) {
    return readAhead(manifests, manifest -> data(table, manifest));
  }

  /**
   * The live entries of many manifests of delete files, in order. Several are fetched at a time.
   */
  public static CloseableIterable<ManifestEntry<DeleteFile>> deletes(
      Table table, List<ManifestFile> manifests) {
    return readAhead(manifests, manifest -> deletes(table, manifest));
  }

  private static <T> CloseableIterable<T> readAhead(
      List<ManifestFile> manifests, Function<ManifestFile, Iterable<T>> entries) {
    return Concatenation.of(
        ReadAhead.of(
            manifests, ManifestFile::length, manifest -> entries.apply(manifest).iterator()),
        fetched -> CloseableIterable.withNoopClose(() -> fetched));
  }

  /** The live entries of a manifest of delete files. */
  public static CloseableIterable<ManifestEntry<DeleteFile>> deletes(
      Table table, ManifestFile manifest) {
    return live(table, manifest, DeleteFile.class);
  }

  /**
   * Reads the data files in a manifest that belongs to no snapshot. Only its length can be checked,
   * because no manifest list gives its counts.
   */
  public static List<DataFile> unlisted(Table table, String path, long length, int specId) {
    ManifestFile manifest = ManifestObjects.unlistedManifest(path, length, specId);
    return ImmutableList.copyOf(Iterables.transform(data(table, manifest), ManifestEntry::file));
  }

  /** The schema that the table had when a manifest was written. */
  public static Schema schema(Table table, String path, long length) {
    return SchemaParser.fromJson(
        new ManifestAvro(CheckedFile.listedIn(table, path, length)).header("schema"));
  }

  /** Visits the path and size of each data or delete file that is live in a manifest. */
  public static void forEachPath(
      Table table, ManifestFile manifest, ObjLongConsumer<String> visitor) {
    sizes(open(table, manifest), manifest)
        .forEachRemaining(
            entry -> {
              if (entry.status() != Status.DELETED) {
                visitor.accept(entry.file().path().toString(), entry.file().fileSizeInBytes());
              }
            });
  }

  /** The manifest's content, checked to its end, for Iceberg's own code to read. */
  static InputFile verified(Table table, ManifestFile manifest) {
    ManifestAvro file = open(table, manifest);
    sizes(file, manifest).forEachRemaining(entry -> {});
    return file.content();
  }

  /** Every entry, the deleted ones too, with only its file's path, size and row count. */
  static Iterator<ManifestEntry<DataFile>> sizes(ManifestAvro file, ManifestFile manifest) {
    return entries(
        file, manifest, SIZES, ManifestContent.DATA, stored -> ((DataFile) stored).copy());
  }

  static ManifestAvro open(Table table, ManifestFile manifest) {
    return new ManifestAvro(CheckedFile.listedIn(table, manifest.path(), manifest.length()));
  }

  private static <F extends ContentFile<F>> CloseableIterable<ManifestEntry<F>> live(
      Table table, ManifestFile manifest, Class<F> type) {
    StructType fields =
        DataFile.getType(Specs.of(table, manifest.partitionSpecId()).partitionType());
    Iterable<ManifestEntry<F>> all =
        () ->
            entries(
                open(table, manifest),
                manifest,
                fields,
                manifest.content(),
                stored ->
                    requireComplete(ManifestObjects.copyOfEntry(type.cast(stored), manifest)));
    return CloseableIterable.withNoopClose(
        Iterables.filter(all, entry -> entry.status() != Status.DELETED));
  }

  /** This runs while the entry is decoded, so a failure is reported as damage to the manifest. */
  private static <F extends ContentFile<F>> F requireComplete(F file) {
    Preconditions.checkState(
        file.content() != FileContent.EQUALITY_DELETES || file.equalityFieldIds() != null,
        "An equality delete names no key");
    if (DeletionVector.is(file)) {
      requireNonNull(DeletionVector.of((DeleteFile) file));
    }
    return file;
  }

  private static <F extends ContentFile<F>> Iterator<ManifestEntry<F>> entries(
      ManifestAvro file,
      ManifestFile manifest,
      StructType fields,
      ManifestContent content,
      Function<Object, F> copy) {
    Schema schema =
        new Schema(
            required(0, "status", Types.IntegerType.get()),
            optional(1, "snapshot_id", Types.LongType.get()),
            optional(3, "sequence_number", Types.LongType.get()),
            required(2, "data_file", fields));
    ManifestCounts counts = new ManifestCounts();
    FirstRowIds rowIds = new FirstRowIds(manifest);
    return file.requireFieldIds(schema.asStruct())
        .records(
            reader ->
                ManifestObjects.manifestReader(reader.project(schema), content).reuseContainers(),
            (IndexedRecord stored) -> {
              Long sequenceNumber = (Long) stored.get(2);
              Status status = STATUSES[(Integer) stored.get(0)];
              F listed = copy.apply(stored.get(3));
              ManifestEntry<F> entry =
                  new ManifestEntry<>(
                      status,
                      (Long) stored.get(1),
                      sequenceNumber == null ? manifest.sequenceNumber() : sequenceNumber,
                      status == Status.DELETED ? null : rowIds.next(listed),
                      listed);
              counts.add(entry);
              return entry;
            },
            () -> counts.requireAsListed(manifest));
  }

  /**
   * Gives each live data file of a manifest, in order, the id of its first row. A file that states
   * none continues from the manifest's own first id.
   */
  private static final class FirstRowIds {
    private @Nullable Long next;

    FirstRowIds(ManifestFile manifest) {
      IcebergLibrary library = IcebergLibrary.INSTANCE;
      this.next = library.hasFormat3() ? library.format3().firstRowId(manifest) : null;
    }

    @Nullable
    Long next(ContentFile<?> file) {
      Long inherited = next;
      if (inherited == null) {
        return null;
      }
      Long own = IcebergLibrary.INSTANCE.format3().firstRowId(file);
      if (own != null) {
        return own;
      }
      next = inherited + file.recordCount();
      return inherited;
    }
  }
}
