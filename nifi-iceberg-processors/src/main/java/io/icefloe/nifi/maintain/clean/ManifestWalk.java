package io.icefloe.nifi.maintain.clean;

import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.compat.Storage;
import io.icefloe.nifi.fault.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.avro.ProjectionDatumReader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataReader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;

/**
 * Reads just the paths and sizes from manifests. Unlike Iceberg's own reading, it leaves no list
 * cached on each snapshot, which over a long history would fill the heap.
 */
public final class ManifestWalk {
  private static final int DELETED = 2;
  private static final Schema MANIFEST = new Schema(ManifestFile.PATH);
  private static final Schema ENTRY =
      new Schema(
          required(0, "status", Types.IntegerType.get()),
          required(2, "data_file", Types.StructType.of(DataFile.FILE_PATH, DataFile.FILE_SIZE)));

  private ManifestWalk() {}

  /** The paths of a snapshot's manifests. A list that is cut short is a fault. */
  public static List<String> manifests(FileIO io, Snapshot snapshot) {
    List<String> paths = new ArrayList<>();
    if (snapshot.manifestListLocation() == null) {
      snapshot.allManifests(io).forEach(manifest -> paths.add(manifest.path()));
    } else {
      read(
          io,
          snapshot.manifestListLocation(),
          MANIFEST,
          manifest -> paths.add(manifest.get(0, String.class)));
    }
    return paths;
  }

  /** Visits the path and size of each data or delete file that is live in a manifest. */
  public static void files(FileIO io, String manifest, ObjLongConsumer<String> visitor) {
    read(
        io,
        manifest,
        ENTRY,
        entry -> {
          if (entry.get(0, Integer.class) != DELETED) {
            Record file = entry.get(1, Record.class);
            visitor.accept(file.get(0, String.class), file.get(1, Long.class));
          }
        });
  }

  private static void read(FileIO io, String path, Schema projection, Consumer<Record> visitor) {
    byte[] bytes = Storage.read(io, path);
    try (DataFileReader<Record> rows =
        new DataFileReader<>(
            new SeekableByteArrayInput(bytes),
            new ProjectionDatumReader<>(
                schema -> DataReader.create(projection, schema),
                projection,
                ImmutableMap.of(),
                null))) {
      // Avro takes a torn block for the end, and the files listed in it would look unused.
      if (!markerBefore(bytes, (int) rows.previousSync())
          .equals(markerBefore(bytes, bytes.length))) {
        throw Fault.permanent(
            path + " is cut short, so the files that it lists are unknown. Restore that file.");
      }
      rows.forEach(visitor);
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + path, e);
    }
  }

  /** The header and every block of an Avro file end with the same marker. */
  private static ByteBuffer markerBefore(byte[] bytes, int end) {
    return ByteBuffer.wrap(bytes, end - DataFileConstants.SYNC_SIZE, DataFileConstants.SYNC_SIZE);
  }
}
