package io.icefloe.nifi.catalog.table;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.io.InMemoryFile;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.MetadataFile;
import java.lang.ref.WeakReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;

/**
 * Remembers the metadata file that was last read of each table on S3. Each fragment of a group
 * loads its table, which has seldom changed since the fragment before.
 */
final class RecentMetadata {
  /** Only a name with a UUID is sure never to stand for other content. */
  private static final Pattern UNIQUE_ON_S3 =
      Pattern.compile("(s3[an]?://.*)/\\d+-[-\\p{XDigit}]{36}\\.[^/]*");

  private static final Cache<String, RecentMetadata> BY_FOLDER =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(16 << 20)
          .weigher((String folder, RecentMetadata recent) -> (int) recent.file.getLength())
          .build();

  /** Each service acts with its own keys, so it is given only what it has read itself. */
  private final WeakReference<FileIO> reader;

  private final InputFile file;

  private RecentMetadata(FileIO reader, InputFile file) {
    this.reader = new WeakReference<>(reader);
    this.file = file;
  }

  static MetadataFile read(FileIO io, String location) {
    Matcher unique = UNIQUE_ON_S3.matcher(location);
    if (!unique.matches()) {
      return MetadataFile.read(io.newInputFile(location));
    }
    RecentMetadata recent = BY_FOLDER.getIfPresent(unique.group(1));
    if (recent == null
        || !io.equals(recent.reader.get())
        || !recent.file.location().equals(location)) {
      recent = new RecentMetadata(io, new InMemoryFile(location, Storage.read(io, location)));
    }
    // A file that cannot be parsed is not kept, since someone may restore it.
    MetadataFile parsed = MetadataFile.read(recent.file);
    BY_FOLDER.put(unique.group(1), recent);
    return parsed;
  }
}
