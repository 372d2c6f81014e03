package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenTable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser.Codec;
import org.apache.iceberg.TableProperties;

/**
 * Takes the free text out of the summaries that old metadata files keep of expired snapshots. That
 * is the one place where such a file can hold a row's value: in a partition's name, a user's
 * snapshot property, or the filter that earlier releases stored with an overwrite.
 *
 * <p>The files are written again, and not deleted. In a Hadoop catalog, a reader that last saw a
 * deleted version cannot refresh, and a slow writer could commit under the freed number and so lose
 * its rows. Most tables have no such text, and then no file is touched.
 */
final class OldSummaries {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The keys by which engines count files and name themselves. */
  private static final Pattern PLAIN_KEY =
      Pattern.compile(
          "operation|changed-partition-count|entries-processed|replace-partitions"
              + "|partition-summaries-included|iceberg-version|engine-(name|version)"
              + "|(spark\\.app\\.|app-)id|nifi\\.erasure\\..*|nifi\\.statement\\.rows"
              + "|source-snapshot-id|trino_query_id"
              + "|flink\\.(job-id|operator-id|max-committed-checkpoint-id)"
              + "|(added|deleted|removed|total)-[a-z-]*(files|records|size|deletes|dvs)"
              + "|manifests-(created|kept|replaced)");

  private final Table live;
  private final FrozenTable table;
  private final Runnable cancelCheck;

  OldSummaries(Table table, Runnable cancelCheck) {
    this.live = table;
    this.table = FrozenTable.latest(table);
    this.cancelCheck = cancelCheck;
  }

  void clear() {
    for (String location : MetadataCleaner.earlierVersions(table)) {
      cancelCheck.run();
      JsonNode metadata = MetadataCleaner.readIfWhole(table.io(), location, JSON::readTree);
      if (metadata != null
          && metadata.path("table-uuid").asText().equals(table.metadata().uuid())
          && clear(metadata)) {
        write(location, metadata);
        deleteIfDroppedMeanwhile(location);
      }
    }
  }

  /**
   * A commit may have deleted the file between our read and our write. Brought back, it would later
   * stand before a gap: see {@link MetadataCleaner#firstYoungVersion}.
   */
  private void deleteIfDroppedMeanwhile(String location) {
    if (table
            .metadata()
            .propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)
        && isInLog(table, location)
        && !isInLog(FrozenTable.latest(live), location)) {
      Storage.discard(table.io(), ImmutableList.of(location));
    }
  }

  private static boolean isInLog(FrozenTable version, String location) {
    return version.metadata().previousFiles().stream().anyMatch(old -> old.file().equals(location));
  }

  private boolean clear(JsonNode metadata) {
    boolean changed = false;
    for (JsonNode snapshot : metadata.path("snapshots")) {
      if (snapshot.hasNonNull("summary")
          && table.snapshot(snapshot.path("snapshot-id").asLong()) == null) {
        changed |= snapshot.get("summary").properties().removeIf(OldSummaries::isFreeText);
      }
    }
    return changed;
  }

  private static boolean isFreeText(Map.Entry<String, JsonNode> entry) {
    return entry.getKey().startsWith(BatchSummary.PREFIX)
        ? BatchSummary.holdsValues(entry.getKey(), entry.getValue().asText())
        : !PLAIN_KEY.matcher(entry.getKey()).matches();
  }

  private void write(String location, JsonNode metadata) {
    try (OutputStream file = table.io().newOutputFile(location).createOrOverwrite()) {
      JSON.writeValue(
          Codec.fromFileName(location) == Codec.GZIP ? new GZIPOutputStream(file) : file, metadata);
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to write " + location, e);
    }
  }
}
