package io.icefloe.nifi.convert;

import io.icefloe.nifi.choice.Choice;

/** Which columns of a stored row an upsert replaces. */
public enum UpdateColumns implements Choice {
  @Means("A record replaces the whole row.")
  ALL,
  @Means(
      "A record changes only the columns that it has fields for, and the others keep"
          + " their stored values. A field that is null sets its column to null.")
  PRESENT
}
