package io.icefloe.nifi.latest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The table sales.orders in format 3, with the processors that use it and a writer that is not
 * ours.
 */
abstract class Format3Orders {
  @TempDir Path folder;
  PutFlow put;
  PutFlow upsert;
  MaintainFlow maintain;

  @BeforeEach
  void createFlows() {
    put = new PutFlow(folder);
    upsert =
        new PutFlow(folder)
            .set("write-mode", "UPSERT", "key-columns", "id", "change-format", "FIELD");
    maintain = new MaintainFlow(folder).set("min-input-files", "2");
  }

  ScanFlow scan() {
    return ScanFlow.scan(put.warehouse);
  }

  /** What a scan gives, with each record spelled as in "1,eu,a". */
  static List<String> scanned(ScanFlow scan) {
    List<MockFlowFile> flowFiles = scan.run();
    assertThat(scan.errors()).isEmpty();
    return spelled(flowFiles);
  }

  static List<String> spelled(List<MockFlowFile> flowFiles) {
    return ScanFlow.records(flowFiles).stream()
        .map(
            record ->
                record.getSchema().getFields().stream()
                    .map(field -> String.valueOf(record.get(field.pos())))
                    .collect(joining(",")))
        .toList();
  }

  void upgrade() {
    put.table().updateProperties().set("format-version", "3").commit();
  }

  /** The table's live delete files, as Iceberg reads them. */
  List<DeleteFile> deleteFiles() {
    Table table = put.table();
    List<DeleteFile> files = new ArrayList<>();
    for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
      Closing.forEach(
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()), files::add);
    }
    return files;
  }

  /** Gives each file a vector of exactly these positions, all in one Puffin file, as Spark does. */
  void setVectors(Map<DataFile, List<Integer>> positions) {
    Table table = put.table();
    DVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
            path -> null);
    try (writer) {
      positions.forEach(
          (file, list) ->
              list.forEach(
                  position ->
                      writer.delete(file.location(), position, table.spec(), file.partition())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    writer.result().deleteFiles().forEach(delta::addDeletes);
    deleteFiles().stream()
        .filter(
            old ->
                writer
                    .result()
                    .referencedDataFiles()
                    .contains(String.valueOf(old.referencedDataFile())))
        .forEach(delta::removeDeletes);
    delta.commit();
  }
}
