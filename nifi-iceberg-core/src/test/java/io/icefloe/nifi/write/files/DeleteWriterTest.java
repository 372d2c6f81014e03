package io.icefloe.nifi.write.files;

import static io.icefloe.nifi.testing.Warehouse.row;
import static io.icefloe.nifi.write.files.TableWriterTest.ROOMY;
import static io.icefloe.nifi.write.files.TableWriterTest.append;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeleteWriterTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "note", Types.StringType.get()));
  private static final Schema KEY = SCHEMA.select("id");
  private static final PartitionSpec SPEC =
      PartitionSpec.builderFor(SCHEMA).identity("region").build();

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void aPositionDeleteKeepsWholePathsAndSoTouchesNoOtherFile(FileFormat format) {
    Table table = create(format);
    DataFile hit = append(table, ROOMY, List.of(order(1, "eu"), order(2, "eu"))).get(0);
    append(table, ROOMY, List.of(order(3, "eu")));
    DeleteWriter writer = new DeleteWriter(table, ROOMY);

    writer.position(SPEC, hit.partition(), hit.path().toString(), 1);
    DeleteFile file = commit(table, writer).get(0);

    assertThat(file.format()).isEqualTo(format);
    assertThat(file.upperBounds().get(DELETE_FILE_PATH.fieldId()))
        .isEqualTo(Conversions.toByteBuffer(DELETE_FILE_PATH.type(), hit.path()));
    assertThat(table.newScan().planFiles())
        .filteredOn(task -> !task.deletes().isEmpty())
        .hasSize(1);
    assertThat(Warehouse.rows(table))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(1L, 3L);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void equalityDeletesHoldOnlyKeysSoAFilterOnAnotherColumnCannotPruneThem(FileFormat format) {
    Table table = create(format);
    append(table, ROOMY, List.of(order(1, "eu"), order(2, "eu"), order(3, null), order(4, null)));
    Partitioner partitioner = new Partitioner(SPEC, SCHEMA);
    DeleteWriter writer = new DeleteWriter(table, ROOMY);

    for (Record gone : List.of(order(1, "eu"), order(2, "eu"), order(3, null))) {
      writer.equality(SPEC, partitioner.partition(gone), KEY, row(KEY, gone.get(0)));
    }

    assertThat(commit(table, writer)).extracting(DeleteFile::recordCount).containsExactly(2L, 1L);
    assertThat(IcebergGenerics.read(table).where(Expressions.equal("note", "old")).build())
        .extracting(row -> row.get(0))
        .containsExactly(4L);
  }

  @Test
  void positionsOutOfOrderStartAnotherFileAndAbortDeletesThemAll() {
    Table table = create(FileFormat.PARQUET);
    DataFile data = append(table, ROOMY, List.of(order(1, "eu"))).get(0);
    DeleteWriter writer = new DeleteWriter(table, ROOMY);
    for (long position : new long[] {5, 7, 6}) {
      writer.position(SPEC, data.partition(), "a", position);
    }
    List<DeleteFile> files = writer.finish();
    assertThat(files).extracting(DeleteFile::recordCount).containsExactly(2L, 1L);

    writer.abort();

    assertThat(files).noneMatch(file -> table.io().newInputFile(file.path().toString()).exists());
  }

  private Table create(FileFormat format) {
    return new Warehouse(folder)
        .create(
            "t",
            SCHEMA,
            SPEC,
            Map.of("format-version", "2", "write.delete.format.default", format.name()));
  }

  private static Record order(long id, String region) {
    return row(SCHEMA, id, region, "old");
  }

  private static List<DeleteFile> commit(Table table, DeleteWriter writer) {
    List<DeleteFile> files = writer.finish();
    RowDelta delta = table.newRowDelta();
    files.forEach(delta::addDeletes);
    delta.commit();
    return files;
  }
}
