package io.icefloe.nifi.catalog.folder;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.catalog.table.MetadataPointer;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The numbered metadata files in a table's folder, and the hint that says where to start. */
final class VersionFiles {
  private static final Logger LOG = LoggerFactory.getLogger(VersionFiles.class);
  private static final Pattern NAME =
      Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json(\\.gz)?");
  private static final List<String> EXTENSIONS =
      ImmutableList.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz");

  private final FileSystem fs;
  private final Path folder;
  private final Path hint;

  VersionFiles(FileSystem fs, Path folder) {
    this.fs = fs;
    this.folder = folder;
    this.hint = new Path(folder, "version-hint.text");
  }

  static int number(MetadataPointer pointer) {
    return number(new Path(pointer.location()));
  }

  private static int number(Path file) {
    Matcher name = NAME.matcher(file.getName());
    return name.matches() ? Integer.parseInt(name.group(1)) : 0;
  }

  @Nullable
  MetadataPointer latest() throws IOException {
    MetadataPointer latest = hinted();
    while (true) {
      if (latest == null) {
        int highest = highestListed();
        if (highest == 0) {
          return null;
        }
        latest = find(highest);
        continue;
      }
      MetadataPointer next = find(number(latest) + 1);
      // Old versions are deleted oldest first. If this version still exists, then the next one is
      // missing because it was never written, and not because it was deleted.
      if (next == null && latest.equals(find(number(latest)))) {
        return latest;
      }
      latest = next;
    }
  }

  @Nullable
  MetadataPointer find(int version) throws IOException {
    for (String extension : EXTENSIONS) {
      Path file = new Path(folder, "v" + version + extension);
      try {
        return new MetadataPointer(file.toString(), fs.getFileStatus(file).getModificationTime());
      } catch (FileNotFoundException e) {
        LOG.trace("There is no {}", file);
      }
    }
    return null;
  }

  private @Nullable MetadataPointer hinted() throws IOException {
    try (InputStream in = fs.open(hint)) {
      Integer version = Ints.tryParse(IOUtils.toString(in, StandardCharsets.UTF_8).trim());
      return version == null ? null : find(version);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  private int highestListed() throws IOException {
    int highest = 0;
    try {
      for (FileStatus file : fs.listStatus(folder)) {
        int version = number(file.getPath());
        if (version > highest && find(version) != null) {
          highest = version;
        }
      }
    } catch (FileNotFoundException e) {
      return 0;
    }
    return highest;
  }

  /** Never throws: the commit is done, and readers manage without the hint. */
  void hint(int version) {
    Path draft = new Path(folder, UUID.randomUUID() + "-version-hint.temp");
    try {
      try (OutputStream out = fs.create(draft, false)) {
        out.write(Integer.toString(version).getBytes(StandardCharsets.UTF_8));
      }
      fs.delete(hint, false);
      if (!fs.rename(draft, hint)) {
        fs.delete(draft, false);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not update {}", hint, e);
    }
  }
}
