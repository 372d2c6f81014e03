package io.icefloe.nifi.jobs.script;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;

/** A table-to-table job, as a DataX-style script describes it. */
public final class Job {
  /** The names are those of PutIceberg's Write Mode. */
  public enum Mode {
    APPEND,
    OVERWRITE,
    UPSERT
  }

  private final Findings findings;
  private final Endpoint source;
  private final Endpoint target;
  private final Columns columns;
  private final @Nullable Condition filter;
  private final @Nullable String splitKey;
  private final Mode mode;
  private final List<String> key;
  private final Limits limits;

  private Job(Node job, Findings findings) {
    this.findings = findings;
    Node content = content(job.get("content").required());
    Node reader = plugin(content.get("reader"), "icebergreader");
    for (Node transformer : content.get("transformer").items()) {
      transformer.problem(
          "is a transformer, which cannot be carried over. Remove it, and add UpdateRecord or"
              + " QueryRecord to the flow.");
    }
    Node writer = plugin(content.get("writer"), "icebergwriter");
    source = new Endpoint(reader, writer);
    target = new Endpoint(writer, reader);
    columns = new Columns(reader.get("column"), writer.get("column"));
    filter = Condition.readFilter(reader.get("filter"));
    Node split = reader.get("splitPk");
    splitKey = split.isEmpty() ? null : Columns.name(split, split.text());
    mode = mode(writer.get("writeMode"));
    key = key(writer.get("on"), mode, columns);
    limits = new Limits(job.get("setting"));
  }

  public static Job read(Path file) throws Refused {
    try (InputStream in = Files.newInputStream(file)) {
      Findings findings = new Findings();
      Node root = Parser.parse(in, findings);
      Job job = new Job(root.has("content") ? root : root.get("job").required(), findings);
      root.reportUnknownKeys();
      findings.requireNoProblem();
      return job;
    } catch (NoSuchFileException e) {
      throw new Refused("there is no such file.", e);
    } catch (AccessDeniedException e) {
      throw new Refused("you may not read the file.", e);
    } catch (IOException e) {
      throw new Refused("cannot read the file: " + e.getMessage() + ".", e);
    }
  }

  private static Node content(Node list) {
    List<Node> items = list.items();
    items.stream()
        .skip(1)
        .forEach(
            more -> more.problem("is a further reader and writer. Give it a script of its own."));
    return items.isEmpty() ? list : items.get(0).required();
  }

  /** The plugin's parameters. Those of another plugin are not looked into. */
  private static Node plugin(Node plugin, String wanted) {
    Node name = plugin.required().get("name").required();
    Node parameters = plugin.get("parameter");
    if (name.word().equals(wanted)) {
      return parameters.required();
    }
    name.problem("is \"" + name.text() + "\", and only " + wanted + " can be carried over.");
    return Node.nothing();
  }

  private static Mode mode(Node node) {
    if (node.isEmpty()) {
      node.note("is not set, so the job appends.");
      return Mode.APPEND;
    }
    for (Mode mode : Mode.values()) {
      if (mode.name().equalsIgnoreCase(node.word())) {
        return mode;
      }
    }
    node.problem("is \"" + node.text() + "\". Use append, overwrite or upsert.");
    // The one mode that takes a key or none, so that no second problem follows from this one.
    return Mode.UPSERT;
  }

  private static List<String> key(Node node, Mode mode, Columns columns) {
    List<String> key = Columns.names(node);
    if (mode != Mode.UPSERT && !key.isEmpty()) {
      node.problem("is a key, which only an upsert uses. Empty it, or set writeMode to upsert.");
    } else if (!columns.writes(key)) {
      node.problem("names a column that is not among the writer's.");
    } else if (key.stream().anyMatch(name -> name.contains(","))) {
      node.problem("has a comma in a name. List each key column in quotes of its own.");
    } else if (mode == Mode.UPSERT && key.isEmpty()) {
      node.note("is empty, so the key is the target's identifier fields.");
    }
    return key;
  }

  public Endpoint source() {
    return source;
  }

  public Endpoint target() {
    return target;
  }

  public Columns columns() {
    return columns;
  }

  public @Nullable Condition filter() {
    return filter;
  }

  public @Nullable String splitKey() {
    return splitKey;
  }

  public Mode mode() {
    return mode;
  }

  /** Columns of the target. */
  public List<String> key() {
    return Collections.unmodifiableList(key);
  }

  public Limits limits() {
    return limits;
  }

  public Set<String> variables() {
    return Collections.unmodifiableSet(findings.variables());
  }

  /** Where the flow differs from the script or needs a hand, each with its place. */
  public List<String> notes() {
    return findings.notes();
  }
}
