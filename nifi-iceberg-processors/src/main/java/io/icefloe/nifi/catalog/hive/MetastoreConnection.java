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

/** One open line to one metastore, for one call at a time. Any thread may close it. */
final class MetastoreConnection implements AutoCloseable {
  final HostAndPort address;
  final Client client;
  private final Socket socket;

  MetastoreConnection(HostAndPort address, Socket socket, Client client) {
    this.address = address;
    this.socket = socket;
    this.client = client;
  }

  /** Whether the call ended without one of the answers that its method declares. */
  static boolean isBroken(TException e) {
    return e instanceof TTransportException
        || e instanceof TProtocolException
        || e instanceof TApplicationException;
  }

  /** Whether the metastore failed in a way that the method does not declare, as lock calls do. */
  static boolean isInternalError(@Nullable Throwable e) {
    return e instanceof TApplicationException
        && ((TApplicationException) e).getType() == TApplicationException.INTERNAL_ERROR;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(socket);
  }
}
