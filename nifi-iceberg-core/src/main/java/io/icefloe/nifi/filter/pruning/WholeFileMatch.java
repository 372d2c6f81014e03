package io.icefloe.nifi.filter.pruning;

import io.icefloe.nifi.filter.ColumnCondition;
import io.icefloe.nifi.filter.ConditionVisitor;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;

/**
 * Proves that every row of a file matches. Iceberg's strict evaluators cannot be used: they let
 * nulls pass a comparison, take missing counts for zero, and throw on nested columns.
 */
public final class WholeFileMatch implements ConditionVisitor<Boolean> {
  private final DataFile file;
  private final PartitionSpec spec;

  public WholeFileMatch(DataFile file, PartitionSpec spec) {
    this.file = file;
    this.spec = spec;
  }

  @Override
  public Boolean check(ColumnCondition condition) {
    return condition.acceptsAll(new ProvenBounds(condition.column(), file, spec));
  }

  @Override
  public Boolean all(List<Boolean> parts) {
    return !parts.contains(false);
  }

  @Override
  public Boolean any(List<Boolean> parts) {
    return parts.contains(true);
  }
}
