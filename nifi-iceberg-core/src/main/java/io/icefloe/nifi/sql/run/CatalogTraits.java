package io.icefloe.nifi.sql.run;

import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** What statements need to know of a catalog that differs from the usual kind. */
public interface CatalogTraits {
  CatalogTraits USUAL = new CatalogTraits() {};

  static CatalogTraits of(Catalog catalog) {
    return catalog instanceof CatalogTraits ? (CatalogTraits) catalog : USUAL;
  }

  /** Whether a namespace can hold others. */
  default boolean nestsNamespaces() {
    return true;
  }

  /** Whether a table is its folder, so that the catalog has to be told of a purge. */
  default boolean findsTablesByFolder() {
    return false;
  }

  /** Throws what {@code dropTable} would refuse this table with, and changes nothing. */
  default void checkDrop(TableIdentifier table) {}

  /** Throws what {@code renameTable} would refuse this table with, and changes nothing. */
  default void checkRename(TableIdentifier table) {}
}
