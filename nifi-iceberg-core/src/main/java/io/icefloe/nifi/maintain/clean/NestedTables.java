package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Finds, by their metadata files, the other tables that keep files under a table's location. */
final class NestedTables {
  private static final JsonFactory JSON = new JsonFactory();

  private final FileIO io;
  private final TableMetadata table;
  private final String root;
  private final String metadataFolder;
  private final Set<String> nestedRoots = new HashSet<>();

  NestedTables(FileIO io, TableMetadata table) {
    this.io = io;
    this.table = table;
    this.root = ReachableFiles.path(table.location());
    this.metadataFolder = parent(ReachableFiles.path(table.metadataFileLocation()));
  }

  /**
   * Takes note of a listed file if it is another table's metadata. Throws if that table has the
   * very same location.
   */
  void notice(String location) {
    if (!MetadataCleaner.isMetadata(location)) {
      return;
    }
    String folder = parent(ReachableFiles.path(location));
    String home = StringUtils.removeEnd(folder, "/metadata");
    if (!home.equals(root) && !folder.equals(metadataFolder)) {
      nestedRoots.add(home);
      return;
    }
    String uuid = uuid(io, location);
    if (uuid != null && !uuid.equals(table.uuid())) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "%s belongs to another table with the same location, as after a rename or a"
                  + " drop, so its files cannot be told from orphans (files that no table uses). If"
                  + " that table is gone for good, delete its metadata files.",
              location));
    }
  }

  /** Whether a path lies in a table nested inside this one. */
  boolean owns(String path) {
    for (String folder = parent(path); folder.length() > root.length(); folder = parent(folder)) {
      if (nestedRoots.contains(folder)) {
        return true;
      }
    }
    return false;
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /**
   * Reads a metadata file as far as its table UUID. Returns null if the file is gone, unfinished or
   * has none.
   */
  static @Nullable String uuid(FileIO io, String location) {
    return MetadataCleaner.readIfWhole(io, location, NestedTables::uuid);
  }

  private static @Nullable String uuid(InputStream in) throws IOException {
    try (JsonParser json = JSON.createParser(in)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        if (json.currentName().equals("table-uuid")) {
          return json.nextTextValue();
        }
        json.nextToken();
        json.skipChildren();
      }
      return null;
    }
  }
}
