package io.icefloe.nifi.scan;

import io.icefloe.nifi.compat.ManifestEntry;
import io.icefloe.nifi.scan.deletes.DeleteIndex;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** A whole data file with its statistics and delete files, as {@link Planner} finds it. */
public final class PlannedFile implements FileScanTask {
  private static final long serialVersionUID = 1L;

  private final DataFile file;
  private final long sequenceNumber;
  private final PartitionSpec spec;
  private final List<DeleteFile> deletes;

  public PlannedFile(ManifestEntry<DataFile> entry, PartitionSpec spec, DeleteIndex deletes) {
    this.file = entry.file();
    this.sequenceNumber = entry.sequenceNumber();
    this.spec = spec;
    this.deletes = deletes.applyingTo(entry, spec);
  }

  long sequenceNumber() {
    return sequenceNumber;
  }

  @Override
  public DataFile file() {
    return file;
  }

  @Override
  public List<DeleteFile> deletes() {
    return deletes;
  }

  @Override
  public PartitionSpec spec() {
    return spec;
  }

  @Override
  public long start() {
    return 0;
  }

  @Override
  public long length() {
    return file.fileSizeInBytes();
  }

  /** Planning only prunes; {@link RowReader} applies the filter. */
  @Override
  public Expression residual() {
    return Expressions.alwaysTrue();
  }

  /** Stays whole: {@link FilePart#split} does the cutting. */
  @Override
  public Iterable<FileScanTask> split(long targetSize) {
    return Collections.singleton(this);
  }
}
