package io.icefloe.nifi.convert;

import io.icefloe.nifi.choice.Choice;

/** Which columns of a stored row an upsert replaces. */
public enum UpdateColumns implements Choice {
  @Means("A record replaces the whole row.")
  ALL,
  @Means("A column that a record lacks keeps its stored value. An explicit null sets null.")
  PRESENT
}
