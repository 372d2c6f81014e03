package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ExponentialBackoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;

/** The Hive and Iceberg keys that say how to talk to a metastore, checked once. */
public final class MetastoreSettings {
  public static final String URIS = "hive.metastore.uris";
  public static final String WAREHOUSE = "hive.metastore.warehouse.dir";
  public static final String SASL = "hive.metastore.sasl.enabled";
  public static final String TIMEOUT = "hive.metastore.client.socket.timeout";
  static final String PRINCIPAL = "hive.metastore.kerberos.principal";
  static final String LOCK_TIMEOUT = "iceberg.hive.lock-timeout-ms";

  private static final String CATALOG = "metastore.catalog.default";
  private static final int DEFAULT_PORT = 9083;

  /** The names that a standalone metastore's metastore-site.xml uses. */
  private static final Map<String, String> ALIASES =
      ImmutableMap.of(
          "metastore.thrift.uris", URIS,
          "metastore.warehouse.dir", WAREHOUSE,
          "metastore.sasl.enabled", SASL,
          "metastore.kerberos.principal", PRINCIPAL);

  final Configuration conf;
  final int timeoutMillis;
  final long lockTimeoutMillis;
  final long lockExpiryMillis;
  final long lostReplyMillis;
  final int longestProperty;
  private final ImmutableList<HostAndPort> addresses;

  public MetastoreSettings(Configuration conf) {
    this.conf = conf;
    this.addresses = parse(conf.getTrimmed(URIS, ""));
    if (!conf.getTrimmed(CATALOG, "hive").matches("(?i)hive|")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          CATALOG
              + " names a catalog other than hive, and this bundle's metastore client cannot reach one."
              + " If the tables are in the catalog hive, add that property with the value hive.");
    }
    this.timeoutMillis = Ints.saturatedCast(millis(TIMEOUT, 60, TimeUnit.SECONDS));
    this.lockTimeoutMillis = millis(LOCK_TIMEOUT, 30_000, TimeUnit.MILLISECONDS);
    this.lockExpiryMillis = millis("hive.txn.timeout", 300, TimeUnit.SECONDS);
    this.lostReplyMillis = millis("iceberg.hive.lost-reply-wait-ms", 30_000, TimeUnit.MILLISECONDS);
    this.longestProperty = conf.getInt("iceberg.hive.table-property-max-size", 32_672);
  }

  /** Throws a fault if a setting is missing or malformed. */
  public static void check(Configuration conf) {
    new MetastoreSettings(conf);
  }

  public static void resolveAliases(Configuration conf) {
    ALIASES.forEach(
        (alias, key) -> {
          if (conf.getRaw(alias) != null) {
            conf.setIfUnset(key, conf.getRaw(alias));
          }
        });
  }

  public List<HostAndPort> addresses() {
    return addresses;
  }

  public int timeoutMillis() {
    return timeoutMillis;
  }

  private long millis(String key, long fallback, TimeUnit unit) {
    long millis;
    try {
      millis = conf.getTimeDuration(key, fallback, unit, TimeUnit.MILLISECONDS);
    } catch (NumberFormatException e) {
      millis = -1;
    }
    if (millis <= 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          key + " is not a duration above zero. Write it like 30s or 500ms.");
    }
    return millis;
  }

  /** No message repeats the text, since a JDBC URL may hold a password. */
  private static ImmutableList<HostAndPort> parse(String list) {
    if (list.toLowerCase(Locale.ROOT).contains("jdbc:")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the metastore URI is a JDBC URL, which leads to HiveServer2 or a database. Use the value"
              + " of hive.metastore.uris in hive-site.xml, such as thrift://host:9083.");
    }
    List<HostAndPort> addresses = new ArrayList<>();
    for (String uri : Splitter.onPattern("[,;\\s]").omitEmptyStrings().split(list)) {
      String address = uri.replaceAll("(?i)^thrift://|/$", "");
      try {
        if (!address.matches("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d+)?")) {
          throw new IllegalArgumentException();
        }
        addresses.add(HostAndPort.fromString(address).withDefaultPort(DEFAULT_PORT));
      } catch (IllegalArgumentException e) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "metastore URI number " + (addresses.size() + 1) + " is not like thrift://host:9083.");
      }
    }
    if (addresses.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "no metastore is named. Set Hive Metastore URI, such as thrift://host:9083, or add"
              + " hive-site.xml to Hadoop Configuration Resources.");
    }
    return ImmutableList.copyOf(addresses);
  }

  /** How often to ask the metastore again, while waiting for a lock or for a commit to show up. */
  static ExponentialBackoff polling() {
    return new ExponentialBackoff(20, 1000);
  }
}
