package io.icefloe.nifi.catalog.hive;

import com.google.common.net.HostAndPort;
import java.net.Socket;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransportException;

/** One open connection to one metastore, for one call at a time. Any thread may close it. */
final class MetastoreConnection implements AutoCloseable {
  final HostAndPort address;
  final Client client;
  private final Socket socket;

  MetastoreConnection(HostAndPort address, Socket socket, Client client) {
    this.address = address;
    this.socket = socket;
    this.client = client;
  }

  /**
   * Whether the call ended with neither a result nor an exception that its Thrift method declares.
   * The connection is then unusable, and the call may or may not have taken effect.
   */
  static boolean isBroken(TException e) {
    return e instanceof TTransportException
        || e instanceof TProtocolException
        || e instanceof TApplicationException;
  }

  /**
   * Whether the metastore threw an exception that the Thrift method does not declare. The lock
   * calls report their database errors that way.
   */
  static boolean isInternalError(@Nullable Throwable e) {
    return e instanceof TApplicationException
        && ((TApplicationException) e).getType() == TApplicationException.INTERNAL_ERROR;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(socket);
  }
}
