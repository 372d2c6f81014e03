package io.icefloe.nifi.scan.files;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.compat.ManifestEntry;
import io.icefloe.nifi.compat.Manifests;
import io.icefloe.nifi.compat.Specs;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Rules out manifests and data files that cannot hold a matching row. For one thread. */
public final class Pruner {
  private final Table table;
  private final Schema schema;
  private final Expression pruning;
  private final InclusiveMetricsEvaluator metrics;
  private final Map<Integer, BySpec> specs = new HashMap<>();

  /** The names in {@code pruning} are those of {@code schema}, which may be an old one. */
  public Pruner(Table table, Schema schema, Expression pruning) {
    this.table = table;
    this.schema = schema;
    this.pruning = pruning;
    // Writers disagree on the order of UUIDs, so their bounds prove nothing.
    this.metrics =
        new InclusiveMetricsEvaluator(
            schema,
            Pushdown.keep(pruning, schema, field -> field.type().typeId() != Type.TypeID.UUID));
  }

  /** Goes by partition alone, so it is safe for delete manifests too. */
  public boolean keeps(ManifestFile manifest) {
    return (manifest.hasAddedFiles() || manifest.hasExistingFiles())
        && bySpec(manifest.partitionSpecId()).manifests.eval(manifest);
  }

  /** Streams the live data files of some manifests, less those ruled out. */
  public CloseableIterable<ManifestEntry<DataFile>> entries(Iterable<ManifestFile> manifests) {
    return CloseableIterable.filter(
        Concatenation.of(
            Iterables.filter(manifests, this::keeps), manifest -> Manifests.data(table, manifest)),
        entry -> keeps(entry.file()));
  }

  private boolean keeps(DataFile file) {
    return bySpec(file.specId()).partitions.eval(file.partition()) && metrics.eval(file);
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
          Projections.inclusive(spec).project(Pushdown.keep(pruning, schema, this::unchanged));
      this.manifests = ManifestEvaluator.forPartitionFilter(projected, spec, true);
      this.partitions = new Evaluator(spec.partitionType(), projected);
    }

    /** A spec binds names to its own schema, where an old name may mean another column. */
    private boolean unchanged(NestedField field) {
      NestedField now = spec.schema().findField(schema.findColumnName(field.fieldId()));
      return now != null && now.fieldId() == field.fieldId() && now.type().equals(field.type());
    }
  }
}
