package io.icefloe.nifi.catalog;

import static io.icefloe.nifi.catalog.ServiceProperties.text;
import static io.icefloe.nifi.catalog.ServiceProperties.value;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.catalog.storage.AdditionalLibraries;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.catalog.storage.UnsharedSockets;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.LocalFiles;
import java.net.URL;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.kerberos.KerberosUserService;

/**
 * The properties that the Hive and Hadoop catalog services share, and the Hadoop configuration and
 * user they make. The other catalog services have only the Storage Service, and the defaults of the
 * rest.
 */
final class HadoopSettings {
  static final PropertyDescriptor SITE_FILES =
      text("hadoop-config-resources", "Hadoop Configuration Resources")
          .description(
              "The cluster's core-site.xml, hdfs-site.xml and hive-site.xml, or the folders that"
                  + " hold them, separated by commas. Other properties of this service override"
                  + " them.")
          .build();

  static final PropertyDescriptor NAMESERVICE =
      text("hdfs-nameservice", "HDFS Nameservice")
          .description(
              "The name of an HDFS cluster with NameNode high availability, such as mycluster"
                  + " in hdfs://mycluster/warehouse. Set it with HDFS NameNodes if you have no"
                  + " hdfs-site.xml for Hadoop Configuration Resources.")
          .build();

  static final PropertyDescriptor NAMENODES =
      text("hdfs-namenodes", "HDFS NameNodes")
          .description(
              "The RPC addresses of the nameservice's NameNodes, such as host1:8020,host2:8020.")
          .build();

  static final PropertyDescriptor KERBEROS =
      new PropertyDescriptor.Builder()
          .name("kerberos-user-service")
          .displayName("Kerberos User Service")
          .description(
              "The Kerberos user that this service logs in as. Every processor that uses the"
                  + " service reads and writes as that user.")
          .identifiesControllerService(KerberosUserService.class)
          .build();

  static final PropertyDescriptor USER_NAME =
      text("hadoop-user-name", "Hadoop User Name")
          .description(
              "The user to act as on a cluster without Kerberos. If not set, it is"
                  + " HADOOP_USER_NAME from the environment, or else the user that runs NiFi.")
          .build();

  static final PropertyDescriptor STORAGE =
      new PropertyDescriptor.Builder()
          .name("storage-service")
          .displayName("Storage Service")
          .description(
              "The S3StorageService that reads and writes the tables' files, if they are on"
                  + " S3. Files on HDFS or a local disk need none.")
          .identifiesControllerService(StorageService.class)
          .build();

  static final PropertyDescriptor LIBRARIES =
      text("additional-libraries", "Additional Libraries")
          .description(
              "Jars, or folders of them, with a Hadoop file system such as Alluxio's or Ozone's, separated by commas. They must be at these paths on every node.")
          .build();

  static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.of(STORAGE, SITE_FILES, NAMESERVICE, NAMENODES, KERBEROS, USER_NAME, LIBRARIES);

  private static final String AUTHENTICATION = "hadoop.security.authentication";
  private static final Configuration DEFAULTS = defaults();

  private HadoopSettings() {}

  /** Hadoop's defaults, but none of the site files that it would find on the class path. */
  private static Configuration defaults() {
    Configuration conf = new Configuration(false);
    conf.setClassLoader(HadoopSettings.class.getClassLoader());
    conf.addResource("core-default.xml");
    // Hadoop would wait a quarter of an hour for a host that is down; a FlowFile can wait instead.
    conf.setInt("ipc.client.rpc-timeout.ms", 60_000);
    conf.setInt("ipc.client.connect.max.retries", 3);
    conf.setInt("ipc.client.connect.max.retries.on.timeouts", 1);
    conf.setInt("dfs.client.failover.max.attempts", 10);
    // Hadoop's shutdown hook would close HDFS under the commits that a stopping NiFi waits for.
    conf.setBoolean("fs.automatic.close", false);
    // Only the servers need to map principals to short names. Hadoop's default mechanism would
    // reject a principal of another realm here, and MIT's does not.
    conf.set("hadoop.security.auth_to_local.mechanism", "MIT");
    // This is the default in hdfs-default.xml. That file is in the HDFS server's jar, which the
    // bundle leaves out.
    conf.set("dfs.namenode.kerberos.principal.pattern", "*");
    return conf;
  }

  static Configuration configuration(PropertyContext context, Collection<PropertyDescriptor> all) {
    Configuration conf = new Configuration(DEFAULTS);
    SiteFiles.read(Strings.nullToEmpty(value(context, SITE_FILES))).forEach(conf::set);
    for (PropertyDescriptor property : all) {
      String value = context.getProperty(property).getValue();
      if (property.isDynamic() && value != null) {
        conf.set(property.getName().trim(), property.isSensitive() ? value : value.trim());
      }
    }
    String nameservice = value(context, NAMESERVICE);
    String namenodes = value(context, NAMENODES);
    if (nameservice != null && namenodes != null) {
      Nameservices.define(conf, nameservice, namenodes);
    } else if (nameservice != null || namenodes != null) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "HDFS Nameservice and HDFS NameNodes go together. Set both or neither.");
    }
    Nameservices.complete(conf);
    ClosePolling.quicken(conf);
    authenticate(context, conf);
    LocalFiles.install(conf);
    String sockets = "hadoop.rpc.socket.factory.class.default";
    if (conf.getTrimmed(sockets, "").endsWith(".StandardSocketFactory")) {
      conf.set(sockets, UnsharedSockets.class.getName());
    }
    return conf;
  }

  private static void authenticate(PropertyContext context, Configuration conf) {
    if (context.getProperty(KERBEROS).isSet()) {
      if (value(context, USER_NAME) != null) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "with a Kerberos User Service, its principal is the user. Clear Hadoop User Name.");
      }
      conf.set(AUTHENTICATION, "kerberos");
    } else if (usesKerberos(conf)) {
      throw needsKerberos(AUTHENTICATION + "=kerberos");
    } else {
      // Once any catalog service has logged in, Hadoop tries Kerberos for all of them. A service
      // without Kerberos must therefore be allowed to fall back to simple authentication.
      conf.setBoolean("ipc.client.fallback-to-simple-auth-allowed", true);
    }
  }

  static boolean usesKerberos(Configuration conf) {
    return "kerberos".equalsIgnoreCase(conf.getTrimmed(AUTHENTICATION));
  }

  static Fault needsKerberos(String setting) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        "the configuration asks for Kerberos (" + setting + "). Set Kerberos User Service.");
  }

  static HadoopUser user(PropertyContext context, Configuration conf) {
    if (context.getProperty(KERBEROS).isSet()) {
      KerberosUserService service =
          context.getProperty(KERBEROS).asControllerService(KerberosUserService.class);
      return HadoopUser.kerberos(service::createKerberosUser, conf);
    }
    String name = value(context, USER_NAME);
    return HadoopUser.simple(
        name != null
            ? name
            : System.getenv().getOrDefault("HADOOP_USER_NAME", System.getProperty("user.name")));
  }

  /** The jars of Additional Libraries. Throws a fault if one cannot be found. */
  static List<URL> libraries(PropertyContext context) {
    return AdditionalLibraries.find(Strings.nullToEmpty(value(context, LIBRARIES)));
  }
}
