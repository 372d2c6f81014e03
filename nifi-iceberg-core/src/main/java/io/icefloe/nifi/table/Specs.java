package io.icefloe.nifi.table;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Comparator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/**
 * Partition specs that work even if a source column has since been dropped, which before Iceberg
 * 1.10.0 leaves a spec without a partition type.
 */
public final class Specs {
  private Specs() {}

  /** Returns the spec, bound to the newest schema that has all its source columns. */
  public static PartitionSpec of(Table table, int specId) {
    PartitionSpec spec = table.specs().get(specId);
    if (spec == null) {
      throw Fault.permanent(
          ErrorCode.TABLE_CHANGED,
          "the table has no partition spec (partitioning rule) "
              + specId
              + ". If the table was dropped and created again, start a new scan.");
    }
    if (fits(spec, spec.schema())) {
      return spec;
    }
    return table.schemas().values().stream()
        .filter(schema -> fits(spec, schema))
        .max(Comparator.comparingInt(Schema::schemaId))
        .map(schema -> spec.toUnbound().bind(schema))
        .orElseThrow(
            () ->
                Fault.permanent(
                    ErrorCode.DAMAGED,
                    "partition spec "
                        + specId
                        + " uses a column that none of the table's schemas has."
                        + " Rewrite its files with the engine that wrote them."));
  }

  private static boolean fits(PartitionSpec spec, Schema schema) {
    return spec.fields().stream().allMatch(field -> schema.findField(field.sourceId()) != null);
  }
}
