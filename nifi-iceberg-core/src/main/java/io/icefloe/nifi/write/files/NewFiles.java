package io.icefloe.nifi.write.files;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the locations of one writer's files, and remembers them so that an aborted write can
 * delete them.
 */
final class NewFiles {
  private static final Logger LOG = LoggerFactory.getLogger(NewFiles.class);
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{N}_. -]{1,64}");
  private static final int LONGEST_FOLDER = 128;

  private final FileIO io;
  private final LocationProvider locations;
  private final String prefix = UUID.randomUUID().toString();
  private final List<String> made = new ArrayList<>();

  NewFiles(Table table) {
    this.io = table.io();
    this.locations = table.locationProvider();
  }

  OutputFile next(PartitionSpec spec, StructLike partition, FileFormat format) {
    String name = format.addExtension(prefix + "-" + made.size());
    return create(
        hasFolder(spec, partition)
            ? locations.newDataLocation(spec, partition, name)
            : locations.newDataLocation(name));
  }

  /** A file for deletion vectors. It is in no partition's folder, because it may serve many. */
  OutputFile nextPuffin() {
    return create(locations.newDataLocation(prefix + "-" + made.size() + ".puffin"));
  }

  private OutputFile create(String location) {
    made.add(location);
    return io.newOutputFile(location);
  }

  void deleteAll() {
    for (String location : made) {
      try {
        io.deleteFile(location);
      } catch (RuntimeException e) {
        LOG.warn("Left the uncommitted file {} for orphan removal", location, e);
      }
    }
  }

  /**
   * Whether the file goes into a partition folder. Readers take partition values from the
   * manifests, so the folder is optional. It is left out if a field's name is not safe in a path
   * (Iceberg 1.1.0 escapes only values) or a value is too long for a file system.
   */
  private static boolean hasFolder(PartitionSpec spec, StructLike partition) {
    return spec.isPartitioned()
        && spec.fields().stream().allMatch(field -> PLAIN_NAME.matcher(field.name()).matches())
        && Splitter.on('/')
            .splitToStream(spec.partitionToPath(partition))
            .allMatch(folder -> folder.length() <= LONGEST_FOLDER);
  }
}
