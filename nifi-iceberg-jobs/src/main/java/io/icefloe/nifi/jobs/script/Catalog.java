package io.icefloe.nifi.jobs.script;

import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A Hive metastore and the Hadoop settings to reach its tables. Secrets are known by key only. */
public final class Catalog {
  /** With a dot, a key cannot be taken for one of the service's own properties. */
  private static final Pattern KEY = Pattern.compile("[\\w-]++\\.[\\w.-]++");

  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)secret|pass(word|wd|phrase)|pwd|token|credential|\\.sas\\.|key(\\.|id$|$)");
  private static final Pattern ABOUT_A_SECRET =
      Pattern.compile("(?i)[._-](enabled?|provider|impl|class|type|file|path|uri|endpoint)$");
  private static final Pattern URL_PASSWORD = Pattern.compile("(?i)://[^/@:]*+:[^@]*+@|password=");
  private static final Pattern USER = Pattern.compile("(?i)hadoop[._]user[._]?name");

  private final String uri;
  private final String warehouse;
  private final SortedMap<String, String> settings = new TreeMap<>();
  private final SortedSet<String> secrets = new TreeSet<>();

  public Catalog(String uri, String warehouse) {
    this.uri = uri;
    this.warehouse = warehouse;
  }

  static Catalog read(Node plugin, Node otherSide) {
    Node uri = plugin.get("catalogURI").required();
    Catalog catalog = new Catalog(address(uri), address(plugin.get("catalogWarehouseLocation")));
    if (!catalog.uri.regionMatches(true, 0, "thrift://", 0, "thrift://".length())) {
      uri.problem("must be the address of a Hive metastore, such as thrift://host:9083.");
    }
    Set<String> keys = new HashSet<>();
    for (Node setting : config(plugin, otherSide).members()) {
      if (!keys.add(setting.key())) {
        setting.problem("is given twice. Keep one.");
      }
      catalog.add(setting);
    }
    return catalog;
  }

  /** The tables of one metastore are on one cluster, whose settings a script often gives once. */
  private static Node config(Node plugin, Node otherSide) {
    Node own = plugin.get("hadoopConfig");
    if (!own.isEmpty()) {
      return own;
    }
    Node other = otherSide.get("hadoopConfig");
    if (!other.isEmpty()
        && plugin.get("catalogURI").text().equals(otherSide.get("catalogURI").text())) {
      own.note("is empty, so that of the other side applies, as both name the same metastore.");
      return other;
    }
    own.note(
        "is empty. If the tables need the cluster's settings, name its site files in the parameters.");
    return own;
  }

  private static String address(Node node) {
    if (URL_PASSWORD.matcher(node.text()).find()) {
      node.problem("holds a password. Move it to its key in hadoopConfig.");
    }
    return Template.constant(node, node.text());
  }

  /** A value stays as written: in it, <code>${key}</code> is Hadoop's reference to another key. */
  private void add(Node setting) {
    String key = setting.key();
    String value = setting.text();
    if (USER.matcher(key).matches()) {
      settings.put("hadoop-user-name", Template.constant(setting, value));
    } else if (!KEY.matcher(key).matches()) {
      setting.problem("is not a Hadoop key, such as fs.defaultFS.");
    } else if (isSecret(key, value)) {
      secrets.add(key);
      setting.note("is a secret, and is not in the flow. Enter it in its sensitive parameter.");
    } else {
      settings.put(key, value);
      if (value.contains("$")) {
        setting.note("is passed to Hadoop as written. A job's variables do not apply here.");
      }
      if (key.equals("hadoop.security.authentication") && value.equalsIgnoreCase("kerberos")) {
        setting.note("needs a Kerberos User Service. Set one on the catalog service.");
      }
    }
  }

  private static boolean isSecret(String key, String value) {
    return URL_PASSWORD.matcher(value).find()
        || (SECRET.matcher(key).find() && !ABOUT_A_SECRET.matcher(key).find());
  }

  public String uri() {
    return uri;
  }

  /** Empty if the script names none. */
  public String warehouse() {
    return warehouse;
  }

  /** Further properties of the catalog service. */
  public Map<String, String> settings() {
    return Collections.unmodifiableMap(settings);
  }

  public Set<String> secrets() {
    return Collections.unmodifiableSet(secrets);
  }

  /** Whether one service can stand for both. Two secrets of one key may differ. */
  public boolean isSameAs(Catalog other) {
    return secrets.isEmpty() && toString().equals(other.toString());
  }

  @Override
  public String toString() {
    return uri + " " + warehouse + " " + settings + " " + secrets;
  }
}
