package io.icefloe.nifi.catalog;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;

/** The settings that make HDFS fail over between NameNodes. */
final class Nameservices {
  private static final String NAMESERVICES = "dfs.nameservices";
  private static final int DEFAULT_PORT = 8020;

  private Nameservices() {}

  /** Turns the HDFS Nameservice and HDFS NameNodes properties into Hadoop's settings. */
  static void define(Configuration conf, String nameservice, String namenodes) {
    String name = bare(nameservice);
    if (!name.matches("[\\w.-]+")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "HDFS Nameservice takes one name, such as mycluster. Hosts and ports go in HDFS"
              + " NameNodes.");
    }
    List<String> ids = new ArrayList<>();
    for (String address : Splitter.onPattern("[,;\\s]").omitEmptyStrings().split(namenodes)) {
      String id = "nn" + (ids.size() + 1);
      ids.add(id);
      conf.set(addressKey(name, id), address(address));
    }
    if (ids.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "HDFS NameNodes lists no host. Write host1:8020,host2:8020.");
    }
    conf.set("dfs.ha.namenodes." + name, String.join(",", ids));
    Set<String> all = new LinkedHashSet<>(conf.getTrimmedStringCollection(NAMESERVICES));
    all.add(name);
    conf.set(NAMESERVICES, String.join(",", all));
    if ("file".equals(FileSystem.getDefaultUri(conf).getScheme())) {
      conf.set(FileSystem.FS_DEFAULT_NAME_KEY, "hdfs://" + name);
    }
  }

  /** Checks that every NameNode has an address, and sets the default failover proxy provider. */
  static void complete(Configuration conf) {
    for (String name : conf.getTrimmedStringCollection(NAMESERVICES)) {
      Collection<String> ids = conf.getTrimmedStringCollection("dfs.ha.namenodes." + name);
      for (String id : ids) {
        if (conf.getTrimmed(addressKey(name, id), "").isEmpty()) {
          throw Fault.permanent(
              ErrorCode.BAD_SETTING,
              String.format(
                  "the nameservice %s has no address for its NameNode %s. Add the property %s.",
                  name, id, addressKey(name, id)));
        }
      }
      if (!ids.isEmpty()) {
        conf.setIfUnset(
            "dfs.client.failover.proxy.provider." + name,
            ConfiguredFailoverProxyProvider.class.getName());
      }
    }
  }

  private static String addressKey(String nameservice, String id) {
    return "dfs.namenode.rpc-address." + nameservice + "." + id;
  }

  private static String address(String text) {
    try {
      return HostAndPort.fromString(bare(text))
          .requireBracketsForIPv6()
          .withDefaultPort(DEFAULT_PORT)
          .toString();
    } catch (IllegalArgumentException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\"" + text + "\" in HDFS NameNodes is not a host and an RPC port, like host1:8020.",
          e);
    }
  }

  /** Strips the scheme and trailing slash, since users often paste these names from URLs. */
  private static String bare(String text) {
    return text.replaceAll("(?i)^hdfs://|/$", "");
  }
}
