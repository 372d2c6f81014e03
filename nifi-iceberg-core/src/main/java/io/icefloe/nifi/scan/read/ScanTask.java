package io.icefloe.nifi.scan.read;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.iceberg.Table;

/** The smallest unit that a scan reads: a byte range of a data file, or a unit of a changelog. */
public interface ScanTask {

  /** How many bytes of data files this task reads. */
  long length();

  /** Cuts this into tasks of about {@code targetSize} bytes, if it can be cut. */
  List<? extends ScanTask> split(long targetSize);

  /** The ranges of data files that this task reads. */
  List<DataFileTask> files();

  /** The task as a split descriptor holds it. The descriptor carries the format's version. */
  JsonNode toJson();

  /** How much memory {@link #fetch} takes, which is none if it has nothing to do. */
  default long bytesToFetch() {
    return 0;
  }

  /** The same task for one read, with its file already in memory if that is small and remote. */
  default ScanTask fetch(Table table) {
    return this;
  }
}
