package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/**
 * The Iceberg tables in a namespace and in all namespaces below it. No table is loaded.
 *
 * <p>An inner namespace that cannot be listed is skipped and reported, so that one database that
 * the user may not see does not keep all the others from being maintained.
 */
public final class TableListing {
  /** Deeper than any real catalog. Folders that link to each other would never end. */
  private static final int DEEPEST = 32;

  private final Catalog catalog;
  private final Predicate<String> wanted;
  private final Collection<TableIdentifier> tables =
      new TreeSet<>(
          Comparator.comparing((TableIdentifier table) -> table.namespace().toString())
              .thenComparing(TableIdentifier::name));
  private final List<String> skipped = new ArrayList<>();

  /** Lists the tables whose own names are {@code wanted}. An empty root is the whole catalog. */
  public TableListing(Catalog catalog, Namespace root, Predicate<String> wanted) {
    this.catalog = catalog;
    this.wanted = wanted;
    try {
      list(root);
    } catch (NoSuchNamespaceException e) {
      throw e.getCause() instanceof Fault
          ? Fault.of(e)
          : Fault.permanent(
              ErrorCode.NOT_FOUND,
              "there is no namespace \"" + root + "\". Check Namespace, or create it.",
              e);
    }
  }

  /** In the order of namespace and name. */
  public Collection<TableIdentifier> tables() {
    return tables;
  }

  /** A sentence for each namespace or table that was left out, with the reason. */
  public List<String> skipped() {
    return skipped;
  }

  private void list(Namespace namespace) {
    if (namespace.length() > DEEPEST) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          "the namespace "
              + namespace
              + " is nested more than "
              + DEEPEST
              + " levels deep. Set Namespace, or look for folders that link to each other.");
    }
    SupportsNamespaces namespaces = (SupportsNamespaces) catalog;
    if (namespace.isEmpty()) {
      namespaces.listNamespaces().forEach(this::listInner);
      return;
    }
    // This call comes first, because only here does Glue's client tell that a namespace is missing.
    List<Namespace> inside = namespaces.listNamespaces(namespace);
    catalog.listTables(namespace).forEach(this::add);
    for (Namespace inner : inside) {
      // A REST catalog without nested namespaces may answer with its top level again.
      if (inner.length() > namespace.length()) {
        listInner(inner);
      }
    }
  }

  private void listInner(Namespace namespace) {
    try {
      list(namespace);
    } catch (RuntimeException e) {
      if (e instanceof NoSuchNamespaceException) {
        // It was dropped after its parent was listed.
        return;
      }
      Fault fault = Fault.of(e);
      if (fault.isTemporary() || fault.code() == ErrorCode.TOO_LARGE) {
        throw fault;
      }
      skipped.add(fault.about(namespace));
    }
  }

  private void add(TableIdentifier table) {
    if (!wanted.test(table.name())) {
      return;
    }
    if (isAddressable(table)) {
      tables.add(table);
    } else {
      skipped.add(
          "\""
              + table
              + "\": no processor can address a table that has a dot within a level of its"
              + " namespace, or a space at an end of a name. Rename it.");
    }
  }

  /**
   * Processors trim Namespace and Table Name, and cut Namespace at its dots. If that changed the
   * name, the next processor would fail or work on another table.
   */
  private static boolean isAddressable(TableIdentifier table) {
    String namespace = table.namespace().toString();
    return Arrays.stream(table.namespace().levels()).noneMatch(level -> level.contains("."))
        && namespace.equals(namespace.trim())
        && table.name().equals(table.name().trim());
  }
}
