package io.icefloe.nifi.write.staging;

/** What a fragment's record keeps of its FlowFile, beside its place in the group. */
public final class FragmentOrigin {
  final String content;
  final String page;
  final long queued;
  final long queueIndex;

  /**
   * Describes a FlowFile.
   *
   * @param content the hash of its content
   * @param page which page of a database extract it is from, or empty text
   * @param queued when it joined the queue, which orders a group whose FlowFiles have no numbers
   * @param queueIndex its place among the FlowFiles that joined the queue in that millisecond
   */
  public FragmentOrigin(String content, String page, long queued, long queueIndex) {
    this.content = content;
    this.page = page;
    this.queued = queued;
    this.queueIndex = queueIndex;
  }
}
