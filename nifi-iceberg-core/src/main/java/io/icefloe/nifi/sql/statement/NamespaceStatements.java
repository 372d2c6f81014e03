package io.icefloe.nifi.sql.statement;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;

/** CREATE NAMESPACE and DROP NAMESPACE. */
public final class NamespaceStatements {
  private static final String SENT = "sent";

  private NamespaceStatements() {}

  public static Action create(Clauses clauses) {
    ScriptCursor in = clauses.in;
    boolean ifMissing = in.accept("IF NOT EXISTS");
    List<String> name = in.path();
    Map<String, String> properties = new HashMap<>();
    while (!in.atStatementEnd()) {
      if (in.accept("COMMENT")) {
        properties.put("comment", in.text());
      } else if (in.accept("LOCATION")) {
        properties.put("location", in.text());
      } else if (in.acceptAny("WITH DBPROPERTIES", "WITH PROPERTIES")) {
        properties.putAll(clauses.properties());
      } else {
        throw in.error("expected COMMENT, LOCATION, WITH PROPERTIES or the end of the statement");
      }
    }
    return step -> {
      Namespace namespace = subject(step, name);
      if (!properties.isEmpty() && step.tables().traits().findsTablesByFolder()) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            "a namespace of a Hadoop catalog is only a folder. Leave out its comment, location and properties.");
      }
      try {
        if (step.tables().exists(namespace)) {
          throw new AlreadyExistsException("%s", namespace);
        }
        step.sending(SENT);
        step.tables().create(namespace, properties);
      } catch (AlreadyExistsException e) {
        TableStatements.settle(
            step,
            ifMissing,
            ErrorCode.ALREADY_EXISTS,
            "the namespace " + namespace + " exists. Add IF NOT EXISTS to accept that.");
      }
    };
  }

  public static Action drop(Clauses clauses) {
    boolean ifExists = clauses.in.accept("IF EXISTS");
    List<String> name = clauses.in.path();
    // Iceberg's catalogs for Spark accept CASCADE too, and still drop only an empty namespace.
    clauses.in.acceptAny("RESTRICT", "CASCADE");
    return step -> {
      Namespace namespace = subject(step, name);
      if (!step.tables().exists(namespace)) {
        TableStatements.settle(
            step,
            ifExists,
            ErrorCode.NOT_FOUND,
            "there is no namespace " + namespace + ". Add IF EXISTS to accept that.");
        return;
      }
      List<TableIdentifier> tables = step.tables().list(namespace);
      if (!tables.isEmpty()) {
        throw Fault.permanent(
            ErrorCode.BAD_STATEMENT,
            "the namespace still has tables, such as " + tables.get(0) + ". Drop them first.");
      }
      step.sending(SENT);
      step.tables().drop(namespace);
    };
  }

  private static Namespace subject(Step step, List<String> name) {
    Namespace namespace = step.tables().namespace(name);
    step.report().put("namespace", namespace.toString());
    return namespace;
  }
}
