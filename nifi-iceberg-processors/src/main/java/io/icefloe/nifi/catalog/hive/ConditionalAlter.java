package io.icefloe.nifi.catalog.hive;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.MapMaker;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TException;

/**
 * A change to a table's entry that the metastore applies only if the metadata location is still the
 * expected one. Hive has this from 2.3.10 and 4.0 (HIVE-26882). Other metastores silently ignore
 * the condition, so without a lock two commits could both succeed there, and one be lost.
 */
final class ConditionalAlter {
  /**
   * The connections that have shown the check. Each is asked, because the servers behind one
   * service can be of different releases, as during an upgrade.
   */
  private final Set<Client> proven = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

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
  void requireSupport(Client client, Table entry) throws TException {
    if (proven.contains(client)) {
      return;
    }
    Table invalid = new Table(entry);
    invalid.addToPartitionKeys(new FieldSchema("nifi_probe", "string", null));
    try {
      client.alter_table_with_environment_context(
          entry.getDbName(), entry.getTableName(), invalid, expecting("none"));
    } catch (MetaException | InvalidOperationException refusal) {
      if (isConflict(refusal)) {
        proven.add(client);
        return;
      }
      if (!String.valueOf(refusal.getMessage()).contains("partition keys")) {
        throw refusal;
      }
    }
    throw Fault.permanent(
        ErrorCode.BAD_SETTING,
        MetastoreOperations.LOCK_ENABLED
            + " is false, but this metastore cannot commit safely without a lock, so two writers could"
            + " erase each other's rows. Set that property to true, or upgrade the metastore to Hive 2.3.10, or 4.0 or later.");
  }
}
