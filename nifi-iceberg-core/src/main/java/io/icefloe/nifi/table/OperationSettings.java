package io.icefloe.nifi.table;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Overrides table properties for one operation, without committing them. Iceberg takes an
 * operation's settings only from the table's properties, and reads them once, in the operation's
 * constructor. This view shows the overrides during that constructor, and the real metadata
 * afterwards.
 */
public final class OperationSettings implements TableOperations {
  /** Makes an operation merge as few as two manifests. */
  public static final ImmutableMap<String, String> MERGE_EVERY_MANIFEST =
      ImmutableMap.of(
          TableProperties.MANIFEST_MERGE_ENABLED,
          "true",
          TableProperties.MANIFEST_MIN_MERGE_COUNT,
          "2");

  private final TableOperations real;
  private @Nullable TableMetadata whileStarting;

  private OperationSettings(TableOperations real) {
    this.real = real;
  }

  public static <T> T start(
      Table table, Map<String, String> settings, Function<Table, T> operation) {
    OperationSettings view = new OperationSettings(((HasTableOperations) table).operations());
    view.whileStarting = TableMetadata.buildFrom(view.current()).setProperties(settings).build();
    T started = operation.apply(new BaseTable(view, table.name()));
    view.whileStarting = null;
    return started;
  }

  @Override
  public TableMetadata current() {
    return whileStarting == null ? real.current() : whileStarting;
  }

  @Override
  public TableMetadata refresh() {
    return real.refresh();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    real.commit(base, next);
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return real.metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }
}
