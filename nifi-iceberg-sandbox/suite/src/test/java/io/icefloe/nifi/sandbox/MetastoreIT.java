package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class MetastoreIT {
  @Test
  void keepsItsTablesWhenKilledAndStartedAgain() {
    Metastore metastore = SharedMetastore.get();
    HiveCatalog catalog = metastore.catalog();
    TableIdentifier name = TableIdentifier.of("restart", "t");
    catalog.createNamespace(Namespace.of("restart"));
    catalog.createTable(
        name, new Schema(Types.NestedField.required(1, "id", Types.LongType.get())));
    catalog.loadTable(name).updateProperties().set("colour", "blue").commit();

    metastore.kill();
    metastore.start();

    assertThat(catalog.loadTable(name).properties()).containsEntry("colour", "blue");
  }
}
