package io.icefloe.nifi.compat;

import static org.apache.iceberg.TableProperties.MANIFEST_MERGE_ENABLED;
import static org.apache.iceberg.TableProperties.MANIFEST_MIN_MERGE_COUNT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;

/** Two kinds of {@code replace} snapshot that the format allows and Iceberg 1.1.0's API lacks. */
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

  /**
   * Merges small manifests. Before 1.5.0, {@code rewriteManifests} passes over those of delete
   * files, so this makes an empty rewrite instead, with the merging of ordinary commits turned up.
   *
   * @param pinned a table whose commits are published together, so that no one sees the settings
   */
  public static void mergeManifests(Table pinned) {
    Map<String, String> settings = pinned.properties();
    pinned
        .updateProperties()
        .set(MANIFEST_MERGE_ENABLED, "true")
        .set(MANIFEST_MIN_MERGE_COUNT, "2")
        .commit();
    pinned.newRewrite().commit();
    UpdateProperties restore = pinned.updateProperties();
    for (String name : ImmutableList.of(MANIFEST_MERGE_ENABLED, MANIFEST_MIN_MERGE_COUNT)) {
      String value = settings.get(name);
      restore = value == null ? restore.remove(name) : restore.set(name, value);
    }
    restore.commit();
  }
}
