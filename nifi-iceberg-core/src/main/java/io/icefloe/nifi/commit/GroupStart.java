package io.icefloe.nifi.commit;

import com.google.common.base.Splitter;
import java.util.Comparator;
import java.util.List;

/** When a group began: when it entered the flow and, to break a tie, when it was first written. */
public final class GroupStart {
  public static final Comparator<GroupStart> ORDER =
      Comparator.<GroupStart>comparingLong(start -> start.entered)
          .thenComparingLong(start -> start.written);

  private final long entered;
  private final long written;

  public GroupStart(long entered, long written) {
    this.entered = entered;
    this.written = written;
  }

  static GroupStart parse(String text) {
    List<String> parts = Splitter.on(',').splitToList(text);
    return new GroupStart(Long.parseLong(parts.get(0)), Long.parseLong(parts.get(1)));
  }

  @Override
  public String toString() {
    return entered + "," + written;
  }
}
