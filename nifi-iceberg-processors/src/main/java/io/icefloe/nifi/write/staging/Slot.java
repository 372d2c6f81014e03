package io.icefloe.nifi.write.staging;

import io.icefloe.nifi.commit.InputIdentity;

/** A fragment's place in its group. */
public final class Slot {
  final String identifier;
  final int index;
  final int count;
  final long entryDate;

  public Slot(String identifier, int index, int count, long entryDate) {
    this.identifier = identifier;
    this.index = index;
    this.count = count;
    this.entryDate = entryDate;
  }

  /** The identity of the whole group, which is committed all at once or not at all. */
  public InputIdentity groupIdentity() {
    return new InputIdentity(entryDate, "group", identifier, Integer.toString(count));
  }

  public boolean isWholeGroup() {
    return count == 1;
  }

  @Override
  public String toString() {
    return "fragment " + index + " of group " + identifier;
  }
}
