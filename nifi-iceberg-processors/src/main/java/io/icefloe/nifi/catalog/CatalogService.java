package io.icefloe.nifi.catalog;

import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.catalog.storage.ActingFileIO;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/** The life cycle of a catalog service. Only Verify and the catalog's users reach the network. */
public abstract class CatalogService extends AbstractControllerService
    implements IcebergCatalogService, VerifiableControllerService {

  private volatile @Nullable Cluster cluster;
  private volatile @Nullable Catalog catalog;

  CatalogService() {}

  /** Adds this service's own properties to {@code conf}, and throws a fault if they are wrong. */
  abstract void configure(PropertyContext context, Configuration conf);

  abstract Catalog open(Cluster cluster);

  /** Adds the steps that follow the login. */
  abstract void check(Cluster cluster, Checklist checklist);

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return ClusterSettings.dynamic(name);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    try {
      configuration(context, context.getProperties().keySet());
      return Collections.emptyList();
    } catch (RuntimeException e) {
      String why = String.valueOf(Fault.of(e).getMessage());
      return Collections.singleton(
          new ValidationResult.Builder()
              .subject("Configuration")
              .explanation(
                  ClusterSettings.censor(context, context.getProperties().keySet()).apply(why))
              .valid(false)
              .build());
    }
  }

  private Configuration configuration(PropertyContext context, Collection<PropertyDescriptor> all) {
    Configuration conf = ClusterSettings.configuration(context, all);
    configure(context, conf);
    return conf;
  }

  @OnEnabled
  public void enable(ConfigurationContext context) {
    Configuration conf = configuration(context, context.getProperties().keySet());
    Cluster opened = new Cluster(conf, ClusterSettings.identity(context, conf));
    cluster = opened;
    catalog = open(opened);
  }

  @OnDisabled
  public void disable() throws IOException {
    Cluster closing = cluster;
    catalog = null;
    cluster = null;
    if (closing != null) {
      closing.close();
    }
  }

  @Override
  public Catalog catalog() {
    Catalog open = catalog;
    if (open == null) {
      throw ActingFileIO.disabled();
    }
    return open;
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ConfigurationContext context, ComponentLog log, Map<String, String> variables) {
    Checklist checklist =
        new Checklist(ClusterSettings.censor(context, context.getProperties().keySet()));
    Configuration conf;
    try {
      conf = configuration(context, context.getProperties().keySet());
      ClusterChecks.hurry(conf);
    } catch (RuntimeException e) {
      checklist.fail("Configuration", e);
      return checklist.results();
    }
    try (Cluster trial = new Cluster(conf, ClusterSettings.identity(context, conf))) {
      if (ClusterChecks.login(trial, checklist)) {
        check(trial, checklist);
      }
    } catch (IOException e) {
      log.warn("Could not close the connections used to verify", e);
    }
    return checklist.results();
  }
}
