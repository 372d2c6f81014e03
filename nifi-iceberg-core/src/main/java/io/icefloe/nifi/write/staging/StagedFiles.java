package io.icefloe.nifi.write.staging;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Stages rows as finished data files. The payload is an Iceberg manifest that lists them, and that
 * no snapshot refers to.
 */
public final class StagedFiles implements PayloadWriter {
  private static final long NO_SNAPSHOT = 0;

  private final Table table;
  private final PartitionSpec spec;
  private final TableWriter writer;
  private final String path;

  private StagedFiles(Table table, WriteOptions options, String path) {
    this.table = table;
    this.spec = table.spec();
    this.writer = new TableWriter(table, options);
    this.path = path;
  }

  public static PayloadWriter writer(Table table, WriteOptions options, String path) {
    return new StagedFiles(table, options, path);
  }

  /**
   * The data files that a payload lists. An upsert's payload holds its rows itself, and lists none.
   */
  public static List<DataFile> read(Table table, Payload payload) {
    if (payload.specId == null) {
      return ImmutableList.of();
    }
    return Manifests.unlisted(table, payload.path, payload.length, payload.specId);
  }

  /**
   * As {@link #read}, but throws if the files may have a null in a column that has been made
   * required since.
   */
  public static List<DataFile> readForCommit(Table table, Payload payload) {
    List<DataFile> files = read(table, payload);
    Supplier<Schema> then =
        Suppliers.memoize(() -> Manifests.schema(table, payload.path, payload.length));
    Schema now = table.schema();
    for (NestedField field : TypeUtil.indexById(now.asStruct()).values()) {
      if (field.isRequired()
          && !files.stream().allMatch(file -> hasNoNulls(file, field))
          && allowedNull(then.get(), now, field)) {
        throw Fault.permanent(
            "the column "
                + now.findColumnName(field.fieldId())
                + " was made required after a fragment was staged that may have a null in it, so the group was not committed. Run the source again.");
      }
    }
    return files;
  }

  private static boolean hasNoNulls(DataFile file, NestedField field) {
    Map<Integer, Long> nulls = file.nullValueCounts();
    return nulls != null && nulls.getOrDefault(field.fieldId(), 1L) == 0;
  }

  private static boolean allowedNull(Schema then, Schema now, NestedField field) {
    NestedField before = then.findField(field.fieldId());
    if (before != null) {
      return before.isOptional();
    }
    // A field that came with its parent is never read from older files, as the parent is null
    // there.
    Integer parent = TypeUtil.indexParents(now.asStruct()).get(field.fieldId());
    return (parent == null || then.findField(parent) != null)
        && IcebergLibrary.INSTANCE.initialDefault(field) == null;
  }

  @Override
  public ChangeSink sink() {
    return ChangeSink.rows(writer::write);
  }

  @Override
  public Payload finish() {
    List<DataFile> files = writer.finish();
    PayloadFile file = new PayloadFile(table.io(), path);
    try (ManifestWriter<DataFile> manifest = ManifestFiles.write(1, spec, file, NO_SNAPSHOT)) {
      manifest.addAll(files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.payload(path, spec.specId());
  }

  @Override
  public void abort() {
    writer.abort();
    Storage.discard(table.io(), ImmutableList.of(path));
  }
}
