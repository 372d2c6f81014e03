package io.icefloe.nifi.sandbox.rest;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Maps the protocol's paths to Iceberg's own handlers. */
final class Routes {
  static final String PREFIX = "sandbox";
  private static final String SEPARATOR = "%1F";

  private final JdbcCatalog catalog;

  Routes(JdbcCatalog catalog) {
    this.catalog = catalog;
  }

  /** Returns null for a reply without a body. */
  @Nullable
  RESTResponse answer(RestServer.Request request) throws IOException {
    List<String> path =
        List.of(request.path().replaceFirst("^/v1/" + PREFIX + "/namespaces/?", "").split("/", -1));
    Namespace namespace =
        path.get(0).isEmpty()
            ? Namespace.empty()
            : RESTUtil.decodeNamespace(path.get(0), SEPARATOR);
    TableIdentifier table =
        TableIdentifier.of(
            namespace, path.size() < 3 ? "none" : RESTUtil.decodePathSegment(path.get(2)));
    String target =
        namespace.isEmpty()
            ? "namespaces"
            : List.of("namespace", "tables", "table", "other").get(Math.min(3, path.size() - 1));
    return switch (request.method() + " " + target) {
      case "GET namespaces" ->
          CatalogHandlers.listNamespaces(
              catalog,
              request.query().containsKey("parent")
                  ? RESTUtil.namespaceFromQueryParam(request.query().get("parent"))
                  : namespace);
      case "POST namespaces" -> create(request.body(CreateNamespaceRequest.class));
      case "GET namespace" -> CatalogHandlers.loadNamespace(catalog, namespace);
      case "GET tables" -> CatalogHandlers.listTables(catalog, namespace);
      case "POST tables" ->
          CatalogHandlers.createTable(catalog, namespace, request.body(CreateTableRequest.class));
      case "GET table" -> CatalogHandlers.loadTable(catalog, table, SnapshotMode.ALL);
      case "POST table" ->
          CatalogHandlers.updateTable(catalog, table, request.body(UpdateTableRequest.class));
      default -> null;
    };
  }

  /** Like most real servers, this one wants a namespace's parent to exist. */
  private RESTResponse create(CreateNamespaceRequest request) {
    String[] levels = request.namespace().levels();
    if (levels.length > 1) {
      CatalogHandlers.namespaceExists(
          catalog, Namespace.of(Arrays.copyOf(levels, levels.length - 1)));
    }
    return CatalogHandlers.createNamespace(catalog, request);
  }

  static int status(Exception e) {
    if (e instanceof NoSuchTableException
        || e instanceof NoSuchNamespaceException
        || e instanceof NoSuchWarehouseException) {
      return 404;
    }
    if (e instanceof CommitFailedException || e instanceof AlreadyExistsException) {
      return 409;
    }
    return e instanceof ValidationException || e instanceof IllegalArgumentException ? 400 : 500;
  }
}
