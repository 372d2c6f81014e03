package io.icefloe.nifi.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.statement.Clauses;
import io.icefloe.nifi.sql.statement.CreateTable;
import io.icefloe.nifi.sql.statement.DescribeTable;
import io.icefloe.nifi.sql.statement.FastForward;
import io.icefloe.nifi.sql.statement.NamespaceStatements;
import io.icefloe.nifi.sql.statement.RowStatement;
import io.icefloe.nifi.sql.statement.TableStatements;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** Statements in Spark SQL's Iceberg dialect, all parsed before any of them runs. */
public final class Script {
  public static final int MAX_STATEMENTS = 1000;

  private static final Map<String, Function<Clauses, Action>> KINDS = kinds();
  private static final Set<String> OTHER_VERBS =
      ImmutableSet.copyOf(
          Splitter.on(' ')
              .split(
                  "SELECT WITH VALUES FROM TABLE INSERT MERGE LOAD SHOW EXPLAIN SET RESET ANALYZE REFRESH CACHE UNCACHE MSCK REPAIR GRANT REVOKE COMMENT BEGIN START COMMIT ROLLBACK DECLARE OPTIMIZE VACUUM"));
  private static final Set<String> VERBS_WITH_OBJECTS =
      ImmutableSet.of("CREATE", "REPLACE", "ALTER", "DROP");

  final List<Statement> statements = new ArrayList<>();

  private Script() {}

  private static Map<String, Function<Clauses, Action>> kinds() {
    ImmutableMap.Builder<String, Function<Clauses, Action>> kinds = ImmutableMap.builder();
    for (String namespace : ImmutableList.of("NAMESPACE", "DATABASE", "SCHEMA")) {
      kinds.put("CREATE " + namespace, NamespaceStatements::create);
      kinds.put("DROP " + namespace, NamespaceStatements::drop);
    }
    return kinds
        .put("CREATE TABLE", CreateTable::new)
        .put("CREATE EXTERNAL TABLE", CreateTable::new)
        .put("DROP TABLE", TableStatements::drop)
        .put("ALTER TABLE", TableStatements::alter)
        .put("TRUNCATE TABLE", RowStatement::truncate)
        .put("DELETE", RowStatement::delete)
        .put("UPDATE", RowStatement::update)
        .put("CALL", FastForward::parse)
        .put("DESCRIBE", DescribeTable::new)
        .put("DESC", DescribeTable::new)
        .put("USE", Clauses::use)
        .build();
  }

  /**
   * Parses a script; whatever is wrong with it is a permanent {@link Fault}.
   *
   * @param bindings gives the value of {@code :name}, or null if there is none; see also {@link
   *     #check}
   */
  public static Script parse(String text, @Nullable Function<String, String> bindings) {
    if (text.length() > RowFilter.MAX_LENGTH) {
      throw tooLarge(RowFilter.MAX_LENGTH + " characters");
    }
    Script script = new Script();
    ScriptCursor in = new ScriptCursor(text, bindings);
    Clauses clauses = new Clauses(in);
    int line = 1;
    int counted = 0;
    while (!in.atEnd()) {
      if (in.accept(";")) {
        continue;
      }
      if (script.statements.size() == MAX_STATEMENTS) {
        throw tooLarge(MAX_STATEMENTS + " statements");
      }
      int start = in.offset();
      line += StringUtils.countMatches(text.substring(counted, start), '\n');
      counted = start;
      String kind = KINDS.keySet().stream().filter(in::accept).findFirst().orElse(null);
      if (kind == null) {
        throw unknown(in);
      }
      Action action = requireNonNull(KINDS.get(kind)).apply(clauses);
      if (!in.atStatementEnd()) {
        throw in.error("expected the end of the statement, or a semicolon");
      }
      script.statements.add(
          new Statement(
              kind,
              line,
              in.since(start),
              in.takeBoundNames(),
              clauses.takeUsedNamespace(),
              action));
    }
    if (script.statements.isEmpty()) {
      throw in.error("expected a statement");
    }
    return script;
  }

  /** Checks the syntax of a script whose parameters have no values yet, and returns their names. */
  public static Set<String> check(String text) {
    return parse(text, null).statements.stream()
        .flatMap(statement -> statement.parameters.stream())
        .collect(toSet());
  }

  private static Fault unknown(ScriptCursor in) {
    int start = in.offset();
    String verb = in.word();
    String known =
        "The statements are CREATE and DROP NAMESPACE; CREATE, ALTER, DROP, TRUNCATE and DESCRIBE TABLE; DELETE; UPDATE; USE; and CALL system.fast_forward";
    if (VERBS_WITH_OBJECTS.contains(verb)) {
      in.expect(verb);
      String replace = in.accept("OR REPLACE") ? " OR REPLACE" : "";
      return in.unsupported(start, (verb + replace + " " + in.word()).trim(), known);
    }
    return OTHER_VERBS.contains(verb)
        ? in.unsupported(
            start, verb, known + ". ScanIceberg reads rows, and PutIceberg inserts and merges them")
        : in.error("expected a statement. " + known);
  }

  private static Fault tooLarge(String limit) {
    return Fault.permanent(
        ErrorCode.TOO_LARGE, "the script has more than " + limit + ". Divide it among processors.");
  }
}
