package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Service;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;

/** A catalog and its storage, for a NiFi to work on. */
public interface Lake extends AutoCloseable {
  /** Returns once it answers. */
  Lake start();

  /** The catalog's address. */
  String uri();

  /** Adds the catalog service, and any that it needs, to a flow. */
  Service catalogService(Flow flow);

  /** Iceberg's own client, to make and judge tables without the bundle's code. */
  Catalog catalog();

  default void createNamespace(Namespace namespace) {
    ((SupportsNamespaces) catalog()).createNamespace(namespace);
  }

  @Override
  void close();
}
