package io.icefloe.nifi.sql.statement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableProperties;

/** Parses the clauses that several statements have, and remembers the script's last USE. */
public final class Clauses {
  /** Keys that Spark takes as commands, or shows without storing them. */
  private static final Set<String> NOT_PROPERTIES =
      ImmutableSet.of(
          "current-snapshot-id",
          "cherry-pick-snapshot-id",
          "location",
          "sort-order",
          "identifier-fields");

  final ScriptCursor in;
  private List<String> namespace = ImmutableList.of();
  private List<String> used = ImmutableList.of();

  public Clauses(ScriptCursor in) {
    this.in = in;
  }

  /** USE, which gives a namespace to the tables after it that are named without one. */
  public Action use() {
    in.acceptAny("NAMESPACE", "DATABASE", "SCHEMA");
    namespace = in.path();
    return Step::unchanged;
  }

  /** The namespace of USE if a name has needed it since the last call, or else no parts. */
  public List<String> takeUsedNamespace() {
    List<String> taken = used;
    used = ImmutableList.of();
    return taken;
  }

  /** The parts of a table's name, of which there are at least two. */
  List<String> tableName() {
    int start = in.offset();
    return qualified(in.path(), start);
  }

  List<String> qualified(List<String> name, int offset) {
    if (name.size() > 1) {
      return name;
    }
    if (namespace.isEmpty()) {
      throw in.error(offset, "give the table with its namespace, as in sales.orders");
    }
    used = namespace;
    return ImmutableList.copyOf(Iterables.concat(namespace, name));
  }

  /** Reads {@code ('key' = 'value', ...)}. */
  Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    in.expect("(");
    do {
      int start = in.offset();
      String key = propertyKey();
      in.accept("=");
      Operand value = in.value();
      if (value == null || value.is(Kind.NULL) || value.is(Kind.HEX)) {
        throw in.error(start, "expected a value in single quotes for this property");
      }
      if (properties.put(key, value.text()) != null && !in.isUnknown(key)) {
        throw in.error(start, "this property is given twice");
      }
    } while (in.accept(","));
    in.expect(")");
    return properties;
  }

  Map<String, String> tableProperties() {
    int start = in.offset();
    Map<String, String> properties = properties();
    for (String key : Sets.intersection(NOT_PROPERTIES, properties.keySet())) {
      throw in.unsupported(start, "the property " + key, "It is not a stored property");
    }
    String version = properties.getOrDefault(TableProperties.FORMAT_VERSION, "2");
    if (version.equals("3") && !IcebergLibrary.INSTANCE.hasFormat3()) {
      throw in.unsupported(
          start, "format version 3", "Use version 2, or " + IcebergLibrary.USE_LATEST_NAR);
    }
    if (!version.matches("[123]") && !in.isUnknown(version)) {
      throw in.error(start, "format-version must be 1, 2 or 3");
    }
    return properties;
  }

  String propertyKey() {
    return in.word().isEmpty() && !in.sees("`") ? in.text() : String.join(".", in.path());
  }

  /** Throws if one of these phrases is next. */
  void refuse(String advice, String... phrases) {
    for (String phrase : phrases) {
      if (in.sees(phrase)) {
        throw in.unsupported(in.offset(), phrase, advice);
      }
    }
  }
}
