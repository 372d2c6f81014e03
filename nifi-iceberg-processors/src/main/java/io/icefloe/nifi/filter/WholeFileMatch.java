package io.icefloe.nifi.filter;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;

/**
 * Proves that every row of a file matches. Iceberg's strict evaluators cannot be used: they let
 * nulls pass a comparison, take missing counts for zero, and throw on nested columns.
 */
final class WholeFileMatch implements Translator<Boolean> {
  private final DataFile file;
  private final PartitionSpec spec;

  WholeFileMatch(DataFile file, PartitionSpec spec) {
    this.file = file;
    this.spec = spec;
  }

  @Override
  public Boolean check(Check check) {
    return check.acceptsAll(new Extent(check.column(), file, spec));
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
