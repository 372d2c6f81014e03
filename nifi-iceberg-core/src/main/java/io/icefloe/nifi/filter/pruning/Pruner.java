package io.icefloe.nifi.filter.pruning;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.table.Specs;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;

/** Rules out manifests and data files that cannot hold a matching row. For one thread. */
public final class Pruner {
  private final Table table;
  private final Schema schema;
  private final Expression pruning;
  private final Set<Integer> filtered;
  private final InclusiveMetricsEvaluator metrics;
  private final Map<Integer, BySpec> specs = new HashMap<>();

  /** The names in {@code pruning} are those of {@code schema}, which may be an old one. */
  public Pruner(Table table, Schema schema, Expression pruning) {
    this.table = table;
    this.schema = schema;
    this.pruning = pruning;
    this.filtered = Pushdown.fieldIds(pruning, schema);
    // Only some releases of Iceberg rule out files by these two operators. A scan that one NAR
    // began must
    // get the same files from the other, or it would start again and repeat rows.
    this.metrics =
        new InclusiveMetricsEvaluator(
            schema,
            Pushdown.keep(
                pruning,
                test ->
                    test.op() != Expression.Operation.NOT_EQ
                        && test.op() != Expression.Operation.NOT_IN));
  }

  /**
   * Whether the manifest may list a matching file. Only partition values are considered, so this is
   * safe for delete manifests too.
   */
  public boolean keeps(ManifestFile manifest) {
    if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
      return false;
    }
    BySpec bySpec = bySpec(manifest.partitionSpecId());
    return !TrustedStats.hasWholeSummaries(manifest, bySpec.spec)
        || bySpec.manifests.eval(manifest);
  }

  /** Streams the live data files of some manifests, less those ruled out. */
  public CloseableIterable<ManifestEntry<DataFile>> entries(Iterable<ManifestFile> manifests) {
    return CloseableIterable.filter(
        Manifests.data(table, ImmutableList.copyOf(Iterables.filter(manifests, this::keeps))),
        entry -> keeps(entry.file()));
  }

  private boolean keeps(DataFile file) {
    if (file.recordCount() == 0 || !bySpec(file.specId()).partitions.eval(file.partition())) {
      return false;
    }
    if (file.recordCount() < 0 || pruning.op() == Expression.Operation.TRUE) {
      return true;
    }
    Map<Integer, TrustedStats> stats =
        Maps.asMap(filtered, id -> TrustedStats.of(file, id, schema.findType(id)));
    return metrics.eval(TrustedStats.asFile(file.recordCount(), stats));
  }

  public PartitionSpec spec(int specId) {
    return bySpec(specId).spec;
  }

  private BySpec bySpec(int specId) {
    return specs.computeIfAbsent(specId, id -> new BySpec(Specs.of(table, id)));
  }

  private final class BySpec {
    private final PartitionSpec spec;
    private final ManifestEvaluator manifests;
    private final Evaluator partitions;

    BySpec(PartitionSpec spec) {
      this.spec = spec;
      Expression projected =
          TrustedStats.partitionFilter(spec, Pushdown.keep(pruning, schema, this::unchanged));
      this.manifests = ManifestEvaluator.forPartitionFilter(projected, spec, true);
      this.partitions = new Evaluator(spec.partitionType(), projected);
    }

    /**
     * Whether the field has the same name and type in the spec's schema. The spec resolves names in
     * that schema, where a name from an older schema may mean another column.
     */
    private boolean unchanged(NestedField field) {
      NestedField now = spec.schema().findField(schema.findColumnName(field.fieldId()));
      return now != null && now.fieldId() == field.fieldId() && now.type().equals(field.type());
    }
  }
}
