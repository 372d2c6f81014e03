package io.icefloe.nifi.scan.output;

import java.io.OutputStream;
import java.util.Map;

/**
 * Receives the content of each key range of one split. A range is named by its index in the split.
 */
public interface SplitSink {

  /** The attributes that a Record Writer's expressions see. */
  Map<String, String> attributes(int range);

  OutputStream open(int range);

  /** Called once the stream is closed, with the attributes that describe its content. */
  void written(int range, long records, String extension, Map<String, String> attributes);
}
