package io.icefloe.nifi.catalog.rest;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.storage.RoutingFileIO;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.MetadataFile;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;

/**
 * Iceberg's REST catalog, with the service's authentication and storage, and with {@link
 * RestOperations}.
 */
public final class RemoteCatalog extends RESTCatalog {
  private final AtomicReference<RESTClient> client;
  private final DoAsFileIO hadoop;
  private final @Nullable S3Store s3;

  private RemoteCatalog(
      HttpClients clients,
      RestAuthentication authentication,
      AtomicReference<RESTClient> client,
      DoAsFileIO hadoop,
      @Nullable S3Store s3) {
    // Iceberg opens one client to ask for the catalog's settings, and then the one that it keeps.
    super(
        config -> {
          client.set(AuthenticatedCalls.open(clients, config, authentication));
          return requireNonNull(client.get());
        });
    this.client = client;
    this.hadoop = hadoop;
    this.s3 = s3;
  }

  public static RemoteCatalog connect(
      HttpClients clients,
      RestAuthentication authentication,
      DoAsFileIO hadoop,
      @Nullable S3Store s3) {
    RemoteCatalog catalog =
        new RemoteCatalog(clients, authentication, new AtomicReference<>(), hadoop, s3);
    catalog.initialize("rest", clients.properties());
    return catalog;
  }

  /**
   * Iceberg's own tables are never used, so they get no storage, whichever one the catalog asks
   * for.
   */
  @Override
  protected RESTSessionCatalog newSessionCatalog(
      Function<Map<String, String>, RESTClient> clients) {
    return new RESTSessionCatalog(clients, (context, properties) -> new HadoopFileIO());
  }

  @Override
  public Table loadTable(TableIdentifier table) {
    RESTClient http = requireNonNull(client.get());
    String path = ResourcePaths.forCatalogProperties(properties()).table(table);
    TableReply reply = RestOperations.load(http, path, "all");
    MetadataFile metadata = reply.metadata();
    Map<String, String> config =
        RESTUtil.merge(properties(), reply.config(metadata.metadata().location()));
    if ("server".equalsIgnoreCase(config.get("scan-planning-mode"))) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the catalog demands to plan this table's scans itself, as it does to hide rows or columns. This bundle does not support that.");
    }
    FileIO io = hadoop;
    if (s3 != null) {
      io =
          new RoutingFileIO(
              hadoop,
              s3.takesVendedKeys()
                  ? s3.forTable(
                      config,
                      new VendedKeys(reply, () -> RestOperations.load(http, path, "refs"))::signing)
                  : s3);
    }
    return new BaseTable(new RestOperations(http, path, metadata, io), name() + "." + table);
  }

  @Override
  public TableBuilder buildTable(TableIdentifier table, Schema schema) {
    return new ReloadingBuilder(super.buildTable(table, schema), table);
  }

  /** Gives a new table as {@link #loadTable} does. */
  private final class ReloadingBuilder implements TableBuilder {
    private final TableBuilder icebergs;
    private final TableIdentifier table;

    ReloadingBuilder(TableBuilder icebergs, TableIdentifier table) {
      this.icebergs = icebergs;
      this.table = table;
    }

    @Override
    public TableBuilder withPartitionSpec(PartitionSpec spec) {
      icebergs.withPartitionSpec(spec);
      return this;
    }

    @Override
    public TableBuilder withSortOrder(SortOrder order) {
      icebergs.withSortOrder(order);
      return this;
    }

    @Override
    public TableBuilder withLocation(String location) {
      icebergs.withLocation(location);
      return this;
    }

    @Override
    public TableBuilder withProperties(Map<String, String> properties) {
      icebergs.withProperties(properties);
      return this;
    }

    @Override
    public TableBuilder withProperty(String key, String value) {
      icebergs.withProperty(key, value);
      return this;
    }

    @Override
    public Table create() {
      icebergs.create();
      return loadTable(table);
    }

    @Override
    public Transaction createTransaction() {
      throw new UnsupportedOperationException("Create the table, and then write to it");
    }

    @Override
    public Transaction replaceTransaction() {
      return createTransaction();
    }

    @Override
    public Transaction createOrReplaceTransaction() {
      return createTransaction();
    }
  }
}
