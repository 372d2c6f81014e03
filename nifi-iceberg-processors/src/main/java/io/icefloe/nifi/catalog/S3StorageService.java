package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.s3.S3Settings;
import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/** Amazon S3 or a compatible store. Validating and enabling make no network calls. */
@Tags({"iceberg", "lakehouse", "storage", "s3", "aws", "amazon", "minio", "object store"})
@CapabilityDescription(
    "Lets an Iceberg catalog service reach tables on Amazon S3 or a compatible store, at s3://,"
        + " s3a:// and s3n:// locations.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "An Iceberg setting for S3, such as s3.sse.type",
    value = "Its value",
    description = "Is passed to Iceberg's S3FileIO.")
public class S3StorageService extends AbstractControllerService
    implements StorageService, VerifiableControllerService {
  private volatile @Nullable S3Settings settings;

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return S3Properties.ALL;
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return ServiceProperties.dynamic("Iceberg", name);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    Collection<PropertyDescriptor> all = context.getProperties().keySet();
    return ServiceProperties.validate(
        context, () -> new S3Store(S3Properties.settings(context, all)).release());
  }

  @OnEnabled
  public void enable(ConfigurationContext context) {
    settings = S3Properties.settings(context, context.getProperties().keySet());
  }

  @OnDisabled
  public void disable() {
    settings = null;
  }

  @Override
  public S3Store open() {
    S3Settings current = settings;
    if (current == null) {
      throw Fault.temporary("the storage service is disabled. Enable it to go on.");
    }
    return new S3Store(current);
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ConfigurationContext context, ComponentLog log, Map<String, String> variables) {
    Collection<PropertyDescriptor> all = context.getProperties().keySet();
    Checklist checklist = new Checklist(ServiceProperties.censor(context, all));
    if (S3Properties.authentication(context) == S3Properties.Authentication.FROM_CATALOG) {
      checklist.skip(
          "Endpoint and keys", "The keys come with each table. Verify the RestCatalogService.");
      return checklist.results();
    }
    checklist.step(
        "Endpoint and keys",
        () -> {
          S3Store store = new S3Store(S3Properties.settings(context, all));
          try {
            return store.checkKeys();
          } finally {
            store.release();
          }
        });
    return checklist.results();
  }
}
