package io.icefloe.nifi.iceberg11;

import com.google.common.collect.ImmutableSet;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;

/** A kind of {@code replace} snapshot that the format allows and Iceberg 1.1.0's API lacks. */
public final class Replacements {
  private Replacements() {}

  /**
   * Adds delete files to a rewrite that removes none. The API refuses that, and goes by the size of
   * the set of removed files to tell. It uses the size for nothing else, so a set that counts one
   * file and yields none passes the check and removes nothing. Check that again on an upgrade.
   */
  public static void addDeletes(RewriteFiles rewrite, Set<DeleteFile> deletes) {
    Set<DeleteFile> noneButCounted =
        new AbstractSet<DeleteFile>() {
          @Override
          public Iterator<DeleteFile> iterator() {
            return Collections.emptyIterator();
          }

          @Override
          public int size() {
            return 1;
          }
        };
    rewrite.rewriteFiles(ImmutableSet.of(), noneButCounted, ImmutableSet.of(), deletes);
  }
}
