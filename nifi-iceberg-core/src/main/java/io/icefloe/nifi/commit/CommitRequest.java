package io.icefloe.nifi.commit;

import com.google.common.hash.HashCode;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;

/** What the {@link IdempotentCommitter} records about one batch, beside its rows. */
public final class CommitRequest {
  final List<InputIdentity> identities;
  final List<HashCode> members;
  final @Nullable GroupStart start;
  final List<ScanNumber> scans;
  final Map<String, String> properties;

  /**
   * Describes a batch.
   *
   * @param members for a group, what tells each of its FlowFiles by its content; otherwise empty
   * @param start when its group began, or null for a batch from the queue
   * @param scans the changelog scans that it applies, in order
   * @param properties what the user adds to the snapshot's summary
   */
  public CommitRequest(
      List<InputIdentity> identities,
      List<HashCode> members,
      @Nullable GroupStart start,
      List<ScanNumber> scans,
      Map<String, String> properties) {
    this.identities = identities;
    this.members = members;
    this.start = start;
    this.scans = scans;
    this.properties = properties;
  }
}
