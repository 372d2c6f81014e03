package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.thrift.TException;

/** The failures of a Hive metastore and of the Thrift connection to it. */
public final class MetastoreErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return ImmutableList.of(
        ErrorRule.permanent(
            ErrorCode.UNSUPPORTED,
            "",
            "have types incompatible with the existing columns",
            "the metastore refused the new columns (%s). Set"
                + " hive.metastore.disallow.incompatible.col.type.changes=false on the metastore."));
  }

  @Override
  public List<ErrorRule> general() {
    return ImmutableList.of(
        ErrorRule.temporary(
            "TTransportException|RuntimeMetaException",
            "",
            "the metastore did not answer (%s). Check that it is up and that NiFi can reach it."),
        ErrorRule.temporary(
            "JDO\\w*Exception|SQL\\w*Exception|NucleusDataStoreException",
            "Unable to (update|select from|connect to) transaction database",
            "the metastore's database failed (%s). See the metastore's log."));
  }

  /** The metastore passes on its own exceptions as the text of a message. */
  @Override
  public String remoteType(Throwable cause) {
    return cause instanceof MetaException ? Strings.nullToEmpty(cause.getMessage()) : "";
  }

  @Override
  public boolean isIoFailure(Throwable cause) {
    return cause instanceof TException;
  }
}
