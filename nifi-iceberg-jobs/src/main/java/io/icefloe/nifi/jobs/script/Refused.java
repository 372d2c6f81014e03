package io.icefloe.nifi.jobs.script;

/** A script that cannot be carried over. The message has a line for each reason. */
public final class Refused extends Exception {
  private static final long serialVersionUID = 1L;

  public Refused(String reasons) {
    super(reasons);
  }

  Refused(String reason, Throwable cause) {
    super(reason, cause);
  }
}
