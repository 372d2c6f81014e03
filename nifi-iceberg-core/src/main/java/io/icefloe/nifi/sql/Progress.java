package io.icefloe.nifi.sql;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.Trigger;
import java.util.List;
import javax.annotation.Nullable;

/**
 * How far a script has got for one FlowFile. The marks that commits leave in tables cannot tell
 * that alone: a dropped table keeps none, and a statement that matched no row made no commit, yet
 * could match the rows of a later statement if it ran again.
 *
 * <p>It is stored as "version done digest note". The digest stands for the statements that are
 * done, so that a script whose later statements were mended goes on, and any other starts anew. If
 * there is a note, the digest also covers the next statement, which may have been sent.
 */
final class Progress {
  private static final String VERSION = "1";

  private final Trigger trigger;
  private final List<InputIdentity> statements;
  private int done;
  private @Nullable String note;

  Progress(Trigger trigger, List<InputIdentity> statements) {
    this.trigger = trigger;
    this.statements = statements;
    String stored = trigger.progress();
    if (stored == null) {
      return;
    }
    List<String> parts = Splitter.on(' ').splitToList(stored);
    if (!parts.get(0).equals(VERSION)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "a newer release of this bundle began the script for this FlowFile. Install that release again.");
    }
    int storedDone = Integer.parseInt(parts.get(1));
    boolean noted = parts.size() > 3;
    int covered = storedDone + (noted ? 1 : 0);
    if (covered <= statements.size() && digest(covered).equals(parts.get(2))) {
      done = storedDone;
      note = noted ? parts.get(3) : null;
    }
  }

  /** How many statements have been applied. */
  int done() {
    return done;
  }

  @Nullable
  String note() {
    return note;
  }

  /** Records that the next statement may be applied at any moment, or with null that it was not. */
  void note(@Nullable String next) {
    note = next;
    save();
  }

  void advance() {
    done++;
    note(null);
  }

  private void save() {
    String digest = digest(done + (note == null ? 0 : 1));
    trigger.saveProgress(
        Joiner.on(' ').skipNulls().join(VERSION, done, digest, note), done == statements.size());
  }

  private String digest(int count) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    statements.subList(0, count).forEach(statement -> hasher.putBytes(statement.id().asBytes()));
    return hasher.hash().toString();
  }
}
