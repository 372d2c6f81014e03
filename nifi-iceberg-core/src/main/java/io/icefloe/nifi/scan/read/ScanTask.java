package io.icefloe.nifi.scan.read;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** The least that a scan reads at a time: the live rows of part of a file, or a change to them. */
public interface ScanTask {

  /** The bytes of data files that reading this reads. */
  long length();

  /** Cuts this into pieces of about {@code targetSize} bytes, if it can be cut. */
  List<? extends ScanTask> split(long targetSize);

  /** The file parts that reading this reads. */
  List<DataFileTask> parts();

  /** Has no version of its own: the descriptor that holds it does. */
  JsonNode toJson();
}
