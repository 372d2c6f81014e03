package io.icefloe.nifi.catalog.hive;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.error.Fault;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/**
 * A change to a table's entry that the metastore applies only if the metadata location is still the
 * expected one. Hive has this from 2.3.10 and 4.0 (HIVE-26882). Other metastores silently ignore
 * the condition, so without a lock two commits could both succeed there, and one be lost.
 */
final class ConditionalAlter {
  private final MetastoreClient metastore;
  private volatile boolean supported;

  ConditionalAlter(MetastoreClient metastore) {
    this.metastore = metastore;
  }

  static EnvironmentContext expecting(String metadataLocation) {
    return new EnvironmentContext(
        ImmutableMap.of(
            "DO_NOT_UPDATE_STATS",
            "true",
            "expected_parameter_key",
            TableEntry.METADATA_LOCATION,
            "expected_parameter_value",
            metadataLocation));
  }

  static boolean isConflict(Throwable refusal) {
    return String.valueOf(refusal.getMessage()).contains("The table has been modified");
  }

  /**
   * Throws unless the metastore checks the condition. It finds out with a change that has two
   * faults: a wrong expectation, and a new partition key, which no metastore allows. Hive checks
   * the expectation first, so the refusal shows whether it knows of it. Either way nothing is
   * changed.
   */
  void requireSupport(Table entry) throws TException {
    if (supported) {
      return;
    }
    Table invalid = new Table(entry);
    invalid.addToPartitionKeys(new FieldSchema("nifi_probe", "string", null));
    try {
      metastore.send(
          client ->
              client.alter_table_with_environment_context(
                  entry.getDbName(), entry.getTableName(), invalid, expecting("none")));
    } catch (MetaException | InvalidOperationException refusal) {
      supported = isConflict(refusal);
      if (!supported && !String.valueOf(refusal.getMessage()).contains("partition keys")) {
        throw refusal;
      }
    }
    if (!supported) {
      throw Fault.permanent(
          MetastoreOperations.LOCK_ENABLED
              + " is false, but this metastore cannot commit safely without a lock, so two writers could"
              + " erase each other's rows. Set that property to true, or upgrade the metastore to Hive 2.3.10, or 4.0 or later.");
    }
  }
}
