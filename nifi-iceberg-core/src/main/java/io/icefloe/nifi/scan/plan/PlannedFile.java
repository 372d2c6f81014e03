package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.scan.deletes.DeleteIndex;
import io.icefloe.nifi.table.ManifestEntry;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;

/** A whole data file with its statistics and delete files, as {@link FilePlanner} finds it. */
public final class PlannedFile {
  private final DataFile file;
  private final long sequenceNumber;
  private final @Nullable Long firstRowId;
  private final PartitionSpec spec;
  private final List<DeleteFile> deletes;

  public PlannedFile(ManifestEntry<DataFile> entry, PartitionSpec spec, DeleteIndex deletes) {
    this.file = entry.file();
    this.sequenceNumber = entry.sequenceNumber();
    this.firstRowId = entry.firstRowId();
    this.spec = spec;
    this.deletes = deletes.applyingTo(entry, spec);
  }

  public long sequenceNumber() {
    return sequenceNumber;
  }

  public @Nullable Long firstRowId() {
    return firstRowId;
  }

  public DataFile file() {
    return file;
  }

  public List<DeleteFile> deletes() {
    return deletes;
  }

  public PartitionSpec spec() {
    return spec;
  }
}
