package io.icefloe.nifi.sql.run;

/** What a parsed statement does. */
@FunctionalInterface
public interface Action {
  void run(Step step);

  /** Reports what it can of a statement that an earlier try has applied. It changes nothing. */
  default void recall(Step step) {}
}
