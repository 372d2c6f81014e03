package io.icefloe.nifi.write.overwrite;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.commit.InputIdentity;
import java.util.List;

/**
 * Identifies the run of a source that an overwrite's FlowFiles came from.
 *
 * <p>A source may send one load as several pieces. If each piece were committed as an overwrite of
 * its own, only the last would survive. So every such snapshot stores this description in its
 * summary, and a later piece of the same run is refused, even on another node or after a restart.
 * Names are stored as hashes, and an empty one means unknown.
 */
public final class LoadPiece {
  public static final String SUMMARY_KEY = BatchSummary.PREFIX + "piece";

  /** The advice that ends every message which refuses to overwrite with part of a load. */
  public static final String ADVICE =
      "Send the FlowFiles here as their source made them, or set Group ID and Group Size so that the"
          + " whole load is one commit. PutIceberg's usage page shows how.";

  private static final long CLOSE_MILLIS = 1000;

  private String group = "";
  private String index = "";
  private String run = "";
  private String source = "";
  private String page = "";
  private final long began;
  private final long entered;
  private long nextBeginsBefore;

  /**
   * Creates a piece of which only the times are known so far.
   *
   * @param began the FlowFile's lineage start date
   * @param entered when the FlowFile itself was created
   */
  public LoadPiece(long began, long entered) {
    this.began = began;
    this.entered = entered;
  }

  static LoadPiece parse(String text) {
    List<String> parts = Splitter.on(',').splitToList(text);
    LoadPiece piece = new LoadPiece(Long.parseLong(parts.get(0)), Long.parseLong(parts.get(1)));
    piece.nextBeginsBefore = Long.parseLong(parts.get(2));
    piece.group = parts.get(3);
    piece.index = parts.get(4);
    piece.run = parts.get(5);
    piece.source = parts.get(6);
    piece.page = parts.get(7);
    return piece;
  }

  /** Records that this piece is a fragment that is committed without the rest of its group. */
  public void partOfGroup(String identifier, String fragmentIndex) {
    group = hash(identifier);
    index = hash(fragmentIndex);
  }

  /** Notes a name that all pieces of its run have, and no other run has. */
  public void ofRun(String name) {
    run = hash(name);
  }

  /**
   * Records the name of the source. Other runs may have the same name, so two pieces count as one
   * run only if they also began close together.
   *
   * @param pageName which page of the source this is, or empty text if the source has no pages
   * @param deadline the time before which the next piece of the same run would have begun
   */
  public void ofSource(String name, String pageName, long deadline) {
    source = hash(name);
    page = hash(pageName);
    nextBeginsBefore = deadline;
  }

  /** Whether a group, run or source is known. Without one, {@link #isOfSameRunAs} is false. */
  public boolean namesItsRun() {
    return !(group + run + source).isEmpty();
  }

  /** Whether the attributes show that the two are different pieces of one run. */
  public boolean isOfSameRunAs(LoadPiece other) {
    if (!group.isEmpty() && group.equals(other.group)) {
      return !index.equals(other.index);
    }
    if (!run.isEmpty() && run.equals(other.run)) {
      return true;
    }
    return !source.isEmpty()
        && source.equals(other.source)
        && (page.isEmpty() || !page.equals(other.page))
        && (began <= other.began ? other.began < nextBeginsBefore : began < other.nextBeginsBefore);
  }

  /**
   * Whether the times suggest one run: both lineages had started by about the time that the first
   * of the two FlowFiles was created. This is only enough for a warning.
   */
  boolean looksLikeSameRunAs(LoadPiece other) {
    return Math.max(began, other.began) <= Math.min(entered, other.entered) + CLOSE_MILLIS;
  }

  @Override
  public String toString() {
    return Joiner.on(',').join(began, entered, nextBeginsBefore, group, index, run, source, page);
  }

  private static String hash(String name) {
    return name.isEmpty() ? "" : new InputIdentity(0, name).id().toString();
  }
}
