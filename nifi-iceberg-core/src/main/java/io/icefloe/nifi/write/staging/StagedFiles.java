package io.icefloe.nifi.write.staging;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;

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

  /** As {@link #read}, but throws if the files may have a null that the table no longer allows. */
  public static List<DataFile> readForCommit(Table table, Payload payload) {
    List<DataFile> files = read(table, payload);
    StagedNulls.refuse(
        files,
        Suppliers.memoize(() -> Manifests.schema(table, payload.path, payload.length)),
        table.schema());
    return files;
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
    return file.payload(path, spec.specId(), false);
  }

  @Override
  public void abort() {
    writer.abort();
    Storage.discard(table.io(), ImmutableList.of(path));
  }
}
