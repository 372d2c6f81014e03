package io.icefloe.nifi.commit;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.Arrays;

/** What tells one FlowFile, or one group of fragments, from every other. */
public final class InputIdentity {
  static final int BYTES = 16;

  private final HashCode id;
  private final long entryDate;

  /**
   * Makes the identity that stands for all of {@code parts} together.
   *
   * @param entryDate when it entered the flow, which narrows the search for an earlier commit
   */
  public InputIdentity(long entryDate, String... parts) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (String part : parts) {
      hasher.putInt(part.length()).putUnencodedChars(part);
    }
    this.id = HashCode.fromBytes(Arrays.copyOf(hasher.hash().asBytes(), BYTES));
    this.entryDate = entryDate;
  }

  public HashCode id() {
    return id;
  }

  long entryDate() {
    return entryDate;
  }
}
