package io.icefloe.nifi.scan.output;

import java.io.OutputStream;
import java.util.Map;

/** Takes the content for each range of one split; a range is given by its place in the split. */
public interface SplitSink {

  /** The attributes that a Record Writer's expressions see. */
  Map<String, String> attributes(int range);

  OutputStream open(int range);

  /** Called once the stream is closed, with the attributes that describe its content. */
  void written(int range, long records, String extension, Map<String, String> attributes);
}
