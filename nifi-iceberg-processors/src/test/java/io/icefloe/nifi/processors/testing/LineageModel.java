package io.icefloe.nifi.processors.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.testing.Scans;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;

/** Follows the row lineage of sales.orders from step to step, as Iceberg's own reader gives it. */
public final class LineageModel {
  /** A row's id and the sequence number of its last change. Both are null until it has an id. */
  public record Lineage(String note, Long id, Long lastUpdated) {}

  private Map<Long, Lineage> known = Map.of();
  private long lastSequenceNumber;
  private long highestId = -1;

  /** The lineage of each row, by its key. */
  public static Map<Long, Lineage> of(Table table) {
    Map<Long, Lineage> rows = new TreeMap<>();
    table.refresh();
    Schema schema = RowLineage.schema(table);
    // Iceberg's generic ORC reader ignores stored lineage, so ours has to stand in for it.
    boolean orc =
        Scans.parts(table, Expressions.alwaysTrue()).stream()
            .anyMatch(file -> file.format() == FileFormat.ORC);
    (orc
            ? Scans.rows(table, schema)
            : Scans.list(IcebergGenerics.read(table).project(schema).build()))
        .forEach(
            row ->
                rows.put(
                    (Long) row.getField("id"),
                    new Lineage(
                        (String) row.getField("note"),
                        (Long) row.getField("_row_id"),
                        (Long) row.getField("_last_updated_sequence_number"))));
    return rows;
  }

  /**
   * Checks one step. Every write must give its rows a note of their own, by which a changed row is
   * told.
   *
   * @param updatesKeepIds whether a changed row is an update of the one before, and not a new row
   */
  public void check(Table table, boolean updatesKeepIds, String step) {
    if (!FormatVersions.isFormat3(table)) {
      return;
    }
    Map<Long, Lineage> now = of(table);
    assertThat(now.values().stream().map(Lineage::id).filter(Objects::nonNull))
        .as(step)
        .doesNotHaveDuplicates();
    now.forEach((key, row) -> checkRow(known.get(key), row, updatesKeepIds, step + ", key " + key));
    known = now;
    now.values().stream()
        .filter(row -> row.id() != null)
        .forEach(row -> highestId = Math.max(highestId, row.id()));
    lastSequenceNumber =
        now.values().stream().anyMatch(row -> row.id() != null)
            ? table.currentSnapshot().sequenceNumber()
            : 0;
  }

  private void checkRow(Lineage before, Lineage now, boolean updatesKeepIds, String step) {
    boolean hadId = before != null && before.id() != null;
    if (hadId && before.note().equals(now.note())) {
      assertThat(now).as(step).isEqualTo(before);
    } else if (lastSequenceNumber > 0) {
      assertThat(now.lastUpdated()).as(step).isGreaterThan(lastSequenceNumber);
      if (hadId && updatesKeepIds) {
        assertThat(now.id()).as(step).isEqualTo(before.id());
      } else {
        assertThat(now.id()).as(step).isGreaterThan(highestId);
      }
    }
  }
}
