package io.icefloe.nifi.catalog.table;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Builds Iceberg's exceptions for a missing table or namespace. The cause of each is a fault whose
 * message suggests the most similar existing names.
 */
public final class MissingNames {
  private static final int SHOWN = 5;

  /** Longer than any name that a metastore or a disk accepts. */
  private static final int LONGEST = 256;

  private MissingNames() {}

  /**
   * Iceberg takes a name such as sales.orders.files for a metadata table. That shares the
   * operations of sales.orders, so a change to it would change that table. Here the name counts as
   * missing.
   */
  public static Table requireOwnTable(Table loaded) {
    if (!(loaded instanceof BaseTable)) {
      throw missingTable();
    }
    return loaded;
  }

  public static NoSuchTableException missingTable(TableIdentifier table, Collection<String> names) {
    String hint =
        table.name().contains(".")
            ? "Give the namespace apart from the table's name."
            : "Check its namespace and its name.";
    return noSuchTable(
        "the table does not exist. "
            + offer(table.name(), names, "tables in " + table.namespace())
            + " "
            + hint);
  }

  public static NoSuchTableException missingTable() {
    return noSuchTable("the table does not exist. Check its namespace and its name.");
  }

  public static NoSuchTableException missingTable(NoSuchNamespaceException namespace) {
    return noSuchTable("the table does not exist, because " + namespace.getMessage());
  }

  public static NoSuchNamespaceException missingNamespace(
      Namespace namespace, Collection<Namespace> others) {
    List<String> names = others.stream().map(Namespace::toString).collect(Collectors.toList());
    String message =
        String.format(
            "there is no namespace \"%s\". %s Check its name, or create it.",
            namespace, offer(namespace.toString(), names, "namespaces"));
    return new NoSuchNamespaceException(
        Fault.permanent(ErrorCode.NOT_FOUND, message), "%s", message);
  }

  public static NoSuchTableException dropped() {
    return noSuchTable("the table does not exist any more: it was dropped or renamed.");
  }

  private static NoSuchTableException noSuchTable(String message) {
    return new NoSuchTableException(Fault.permanent(ErrorCode.NOT_FOUND, message), "%s", message);
  }

  private static String offer(String wanted, Collection<String> names, String kind) {
    if (names.isEmpty()) {
      return "There are no " + kind + ".";
    }
    String typed = StringUtils.left(wanted, LONGEST).toLowerCase(Locale.ROOT);
    Comparator<String> nearness =
        Comparator.comparing(
            name ->
                LevenshteinDistance.getDefaultInstance()
                    .apply(typed, name.toLowerCase(Locale.ROOT)));
    return names.stream()
        .sorted(nearness.thenComparing(Comparator.naturalOrder()))
        .limit(SHOWN)
        .collect(Collectors.joining(", ", "The nearest " + kind + " are: ", "."));
  }
}
