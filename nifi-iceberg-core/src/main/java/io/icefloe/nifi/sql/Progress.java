package io.icefloe.nifi.sql;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.Trigger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/**
 * How far a script has got for one FlowFile. The marks that commits leave in tables cannot tell
 * that alone: a dropped table keeps none, and a statement that matched no row made no commit, yet
 * could match the rows of a later statement if it ran again.
 *
 * <p>It is stored as its version and then a word for each statement: "key" if it is done, or
 * "key=note" if it may have been sent. Each is known by itself, so that a script can be mended
 * anywhere and still does not repeat a drop.
 */
final class Progress {
  private static final String VERSION = "1";

  private static final int KEY_LENGTH = 12;

  private final Trigger trigger;
  private final List<String> keys = new ArrayList<>();
  private final Set<String> done = new LinkedHashSet<>();
  private final Map<String, String> notes = new LinkedHashMap<>();

  Progress(Trigger trigger, List<InputIdentity> statements) {
    this.trigger = trigger;
    statements.forEach(statement -> keys.add(statement.id().toString().substring(0, KEY_LENGTH)));
    String stored = trigger.progress();
    if (stored == null) {
      return;
    }
    List<String> words = Splitter.on(' ').splitToList(stored);
    if (!words.get(0).equals(VERSION)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "a newer release of this bundle began the script for this FlowFile. Install the"
              + " newer release again.");
    }
    for (String word : words.subList(1, words.size())) {
      if (word.length() == KEY_LENGTH) {
        done.add(word);
      } else {
        notes.put(StringUtils.substringBefore(word, "="), StringUtils.substringAfter(word, "="));
      }
    }
    // Else the state would grow each time that a FlowFile came round with other values.
    Set<String> current = new HashSet<>(keys);
    done.retainAll(current);
    notes.keySet().retainAll(current);
  }

  boolean isDone(int statement) {
    return done.contains(keys.get(statement));
  }

  boolean isFinished() {
    return done.size() == keys.size();
  }

  @Nullable
  String note(int statement) {
    return notes.get(keys.get(statement));
  }

  /** Records that the statement may be applied at any moment, or with null that it was not. */
  void note(int statement, @Nullable String note) {
    notes.compute(keys.get(statement), (key, earlier) -> note);
    List<String> words = Lists.newArrayList(VERSION);
    words.addAll(done);
    notes.forEach((key, each) -> words.add(key + "=" + each));
    trigger.saveProgress(String.join(" ", words), isFinished());
  }

  void finish(int statement) {
    done.add(keys.get(statement));
    note(statement, null);
  }
}
