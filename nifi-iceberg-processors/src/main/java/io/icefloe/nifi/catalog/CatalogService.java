package io.icefloe.nifi.catalog;

import com.google.common.base.Throwables;
import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life cycle that the catalog services share. Validating and enabling make no network calls;
 * only Verify and the processors that use the catalog do.
 */
public abstract class CatalogService extends AbstractControllerService
    implements IcebergCatalogService, VerifiableControllerService {

  private static final Logger LOG = LoggerFactory.getLogger(CatalogService.class);

  private volatile @Nullable CatalogConnection connection;
  private volatile @Nullable Catalog catalog;

  CatalogService() {}

  /**
   * Throws a fault if this service's own properties are wrong, and adds those for Hadoop to {@code
   * conf}.
   */
  abstract void configure(
      PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf);

  /** Makes no network call. */
  abstract Catalog open(ConfigurationContext context, CatalogConnection connection);

  /** Adds this service's Verify steps. */
  abstract void check(
      ConfigurationContext context, CatalogConnection connection, Checklist checklist);

  /** Whether this kind of catalog can hand out the keys for its tables' storage. */
  boolean vendsKeys() {
    return false;
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return ServiceProperties.dynamic("Hadoop, Hive or Iceberg", name);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    return ServiceProperties.validate(
        context,
        () -> {
          configuration(context, context.getProperties().keySet());
          HadoopSettings.libraries(context);
        });
  }

  private CatalogConnection connect(PropertyContext context, Configuration conf) {
    StorageService storage =
        context.getProperty(HadoopSettings.STORAGE).asControllerService(StorageService.class);
    S3Store s3 = storage == null ? null : storage.open();
    if (s3 != null && s3.takesVendedKeys() && !vendsKeys()) {
      s3.release();
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the Storage Service takes its keys from the catalog, but only a RestCatalogService hands any out. Change its Authentication Strategy.");
    }
    return new CatalogConnection(
        conf, HadoopSettings.libraries(context), HadoopSettings.user(context, conf), s3);
  }

  private Configuration configuration(PropertyContext context, Collection<PropertyDescriptor> all) {
    Configuration conf = HadoopSettings.configuration(context, all);
    configure(context, all, conf);
    return conf;
  }

  @OnEnabled
  public void enable(ConfigurationContext context) {
    try {
      Configuration conf = configuration(context, context.getProperties().keySet());
      CatalogConnection opened = connect(context, conf);
      connection = opened;
      catalog = open(context, opened);
    } catch (RuntimeException | LinkageError e) {
      UnaryOperator<String> censor =
          ServiceProperties.censor(context, context.getProperties().keySet());
      LOG.info("Could not enable {}: {}", this, censor.apply(Throwables.getStackTraceAsString(e)));
      throw new NotEnabled(censor.apply(String.valueOf(Fault.of(e).getMessage())));
    }
  }

  @OnDisabled
  public void disable() throws IOException {
    CatalogConnection closing = connection;
    catalog = null;
    connection = null;
    if (closing != null) {
      closing.close();
    }
  }

  @Override
  public Catalog catalog() {
    Catalog open = catalog;
    if (open == null) {
      throw DoAsFileIO.disabled();
    }
    return open;
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ConfigurationContext context, ComponentLog log, Map<String, String> variables) {
    Checklist checklist =
        new Checklist(ServiceProperties.censor(context, context.getProperties().keySet()));
    CatalogConnection trial;
    try {
      Configuration conf = configuration(context, context.getProperties().keySet());
      ConnectionChecks.shortenTimeouts(conf);
      trial = connect(context, conf);
    } catch (RuntimeException | LinkageError e) {
      checklist.fail("Configuration", e);
      return checklist.results();
    }
    try (CatalogConnection open = trial) {
      check(context, open, checklist);
    } catch (IOException | RuntimeException e) {
      checklist.fail("Connections", e);
    }
    return checklist.results();
  }

  /**
   * NiFi makes a bulletin of what enabling throws, from the {@code toString} of the exception and
   * of each cause. This one has no cause and prints only its sentence.
   */
  private static final class NotEnabled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotEnabled(String message) {
      super(message);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
