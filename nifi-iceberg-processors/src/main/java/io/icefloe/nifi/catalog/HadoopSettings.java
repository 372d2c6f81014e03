package io.icefloe.nifi.catalog;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.catalog.storage.UnsharedSockets;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.LocalFiles;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that both services share, and the Hadoop configuration and user they make. */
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
              "For HDFS with NameNode high availability and no site files: the name in the"
                  + " tables' locations, such as mycluster in hdfs://mycluster/warehouse.")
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
          .description("The principal that does everything through this catalog.")
          .identifiesControllerService(KerberosUserService.class)
          .build();

  static final PropertyDescriptor USER_NAME =
      text("hadoop-user-name", "Hadoop User Name")
          .description(
              "The user on a cluster without Kerberos. Unset: HADOOP_USER_NAME from the"
                  + " environment, else the user that runs NiFi.")
          .build();

  static final PropertyDescriptor STORAGE =
      new PropertyDescriptor.Builder()
          .name("storage-service")
          .displayName("Storage Service")
          .description("Reaches the files that are on S3. HDFS and local files need none.")
          .identifiesControllerService(StorageService.class)
          .build();

  static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.of(STORAGE, SITE_FILES, NAMESERVICE, NAMENODES, KERBEROS, USER_NAME);

  private static final String AUTHENTICATION = "hadoop.security.authentication";
  private static final Configuration DEFAULTS = defaults();

  private HadoopSettings() {}

  static PropertyDescriptor.Builder text(String name, String displayName) {
    return new PropertyDescriptor.Builder()
        .name(name)
        .displayName(displayName)
        .addValidator(StandardValidators.NON_BLANK_VALIDATOR);
  }

  static PropertyDescriptor dynamic(String name) {
    return new PropertyDescriptor.Builder()
        .name(name)
        .description("The Hadoop or Hive setting " + name)
        .addValidator(Validator.VALID)
        .dynamic(true)
        .build();
  }

  /** The trimmed value, or null when there is none. */
  static @Nullable String value(PropertyContext context, PropertyDescriptor property) {
    return StringUtils.trimToNull(context.getProperty(property).getValue());
  }

  /** Blanks out the sensitive values, which a library may quote when it cannot use one. */
  static UnaryOperator<String> censor(PropertyContext context, Collection<PropertyDescriptor> all) {
    return text -> {
      String censored = text;
      for (PropertyDescriptor property : all) {
        if (property.isSensitive()) {
          censored = StringUtils.replace(censored, value(context, property), "********");
        }
      }
      return censored;
    };
  }

  /** Reports what {@code check} throws as the reason why a service is invalid. */
  static Collection<ValidationResult> validate(ValidationContext context, Runnable check) {
    try {
      check.run();
      return Collections.emptyList();
    } catch (RuntimeException e) {
      String why = String.valueOf(Fault.of(e).getMessage());
      return Collections.singleton(
          new ValidationResult.Builder()
              .subject("Configuration")
              .explanation(censor(context, context.getProperties().keySet()).apply(why))
              .valid(false)
              .build());
    }
  }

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
}
