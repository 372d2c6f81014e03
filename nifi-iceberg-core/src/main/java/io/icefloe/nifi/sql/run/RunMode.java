package io.icefloe.nifi.sql.run;

/** How far a script is carried out. */
public enum RunMode {
  APPLY,
  /** Changes nothing, and counts the rows that would change. */
  DRY_RUN,
  /** Changes nothing and reads no row, so that it is quick enough for the Verify button. */
  CHECK
}
