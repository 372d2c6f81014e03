package io.icefloe.nifi.catalog.hive;

import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_table_req_result;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;

/**
 * A table's entry in the metastore that preserves the Thrift fields which Hive 2.3's classes do not
 * know. A commit replaces the whole entry, so a newer metastore would otherwise reset those fields.
 * For example, a table owned by a role would become owned by a user.
 */
final class WholeEntry extends Table {
  private static final long serialVersionUID = 1L;

  private final transient ThriftValue whole;
  private final transient ThriftValue known;

  private WholeEntry(Table entry, ThriftValue whole) throws TException {
    super(entry);
    this.whole = whole;
    this.known = ThriftValue.of(entry);
  }

  /** Makes the call {@code get_table_req}, and throws what that throws. */
  static Table fetch(Client client, GetTableRequest request) throws TException {
    client.send_get_table_req(request);
    TProtocol in = client.getInputProtocol();
    if (in.readMessageBegin().type == TMessageType.EXCEPTION) {
      throw TApplicationException.readFrom(in);
    }
    ThriftValue reply = ThriftValue.read(in, TType.STRUCT);
    in.readMessageEnd();
    get_table_req_result result = reply.into(new get_table_req_result());
    if (!result.isSetSuccess()) {
      throw result.isSetO2() ? result.getO2() : result.getO1();
    }
    return new WholeEntry(result.getSuccess().getTable(), reply.field(0).field(1));
  }

  @Override
  public void write(TProtocol out) throws TException {
    ThriftValue changed = ThriftValue.of(new Table(this));
    changed.addUnknown(whole, known);
    changed.write(out);
  }
}
