package io.icefloe.nifi.catalog;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.catalog.s3.S3Address;
import io.icefloe.nifi.catalog.s3.S3Settings;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** The properties of {@link S3StorageService}, and the settings that they make. */
final class S3Properties {
  /** Where the keys come from. */
  public enum Authentication implements Choice {
    @Means("Uses Access Key ID and Secret Access Key.")
    ACCESS_KEY,
    @Means(
        "Lets the AWS SDK find keys on each node, in system properties, the"
            + " environment, a profile, or the role of the container or instance.")
    DEFAULT_CHAIN,
    @Means(
        "Uses the keys that a REST catalog hands out for each table, and renews them"
            + " automatically. Needs a RestCatalogService.")
    FROM_CATALOG
  }

  static final PropertyDescriptor ENDPOINT =
      ServiceProperties.text("s3-endpoint", "Endpoint URL")
          .description(
              "The address of an S3-compatible store, such as https://minio.example.com:9000."
                  + " If not set, Amazon S3 is used.")
          .build();
  static final PropertyDescriptor REGION =
      ServiceProperties.text("s3-region", "Client Region")
          .description(
              "The buckets' region, such as eu-west-1. If not set, it is us-east-1 when there"
                  + " is an Endpoint URL, and otherwise the region that the AWS SDK finds on the"
                  + " node.")
          .build();
  static final PropertyDescriptor PATH_STYLE =
      ServiceProperties.text("s3-path-style-access", "Path Style Access")
          .description(
              "Puts the bucket in a request's path and not in its host name, as most compatible stores need.")
          .allowableValues("true", "false")
          .defaultValue("false")
          .required(true)
          .build();
  static final PropertyDescriptor AUTHENTICATION =
      new PropertyDescriptor.Builder()
          .name("s3-authentication")
          .displayName("Authentication Strategy")
          .description("Where the keys for S3 come from.")
          .allowableValues(Authentication.class)
          .defaultValue(Authentication.ACCESS_KEY.name())
          .required(true)
          .build();
  static final PropertyDescriptor ACCESS_KEY =
      key("s3-access-key-id", "Access Key ID")
          .description("The id of the access key.")
          .required(true)
          .build();
  static final PropertyDescriptor SECRET_KEY =
      key("s3-secret-access-key", "Secret Access Key")
          .description("The secret of the access key.")
          .required(true)
          .build();
  static final PropertyDescriptor SESSION_TOKEN =
      key("s3-session-token", "Session Token")
          .description(
              "The session token, if the keys are temporary. When they expire, FlowFiles wait"
                  + " until you set new ones.")
          .build();
  static final PropertyDescriptor ROLE =
      ServiceProperties.text("s3-assume-role-arn", "Assume Role ARN")
          .description(
              "A role to assume with those keys, such as arn:aws:iam::123456789012:role/etl."
                  + " Its session is renewed automatically.")
          .build();

  static final List<PropertyDescriptor> ALL =
      ImmutableList.of(
          ENDPOINT,
          REGION,
          PATH_STYLE,
          AUTHENTICATION,
          ACCESS_KEY,
          SECRET_KEY,
          SESSION_TOKEN,
          ROLE);

  private static final Map<String, PropertyDescriptor> NAMED =
      ImmutableMap.<String, PropertyDescriptor>builder()
          .put("s3.endpoint", ENDPOINT)
          .put("client.region", REGION)
          .put("s3.path-style-access", PATH_STYLE)
          .put("client.factory", AUTHENTICATION)
          .put("client.credentials-provider", AUTHENTICATION)
          .put("s3.access-key-id", ACCESS_KEY)
          .put("s3.secret-access-key", SECRET_KEY)
          .put("s3.session-token", SESSION_TOKEN)
          .put("client.assume-role.arn", ROLE)
          .build();

  private S3Properties() {}

  private static PropertyDescriptor.Builder key(String name, String displayName) {
    return ServiceProperties.text(name, displayName)
        .sensitive(true)
        .dependsOn(AUTHENTICATION, Authentication.ACCESS_KEY.name());
  }

  static Authentication authentication(PropertyContext context) {
    return Authentication.valueOf(context.getProperty(AUTHENTICATION).getValue());
  }

  static S3Settings settings(PropertyContext context, Collection<PropertyDescriptor> all) {
    URI endpoint = ServiceProperties.address(context, ENDPOINT, "https://minio.example.com:9000");
    AwsCredentials keys = keys(context);
    String region = StringUtils.lowerCase(ServiceProperties.value(context, REGION), Locale.ROOT);
    if (region == null && endpoint == null && keys != null) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "there is no region. Set Client Region for Amazon S3, or Endpoint URL for another store.");
    } else if (region != null && !region.matches("[a-z0-9_-]+")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "Client Region takes a region's code, such as eu-west-1.");
    }
    return new S3Settings(
        new S3Address(endpoint, region, context.getProperty(PATH_STYLE).asBoolean()),
        keys,
        ServiceProperties.value(context, ROLE),
        authentication(context) == Authentication.FROM_CATALOG,
        dynamic(context, all));
  }

  /** Null stands for the default chain. NiFi keeps the values of the properties that it hides. */
  private static @Nullable AwsCredentials keys(PropertyContext context) {
    if (authentication(context) != Authentication.ACCESS_KEY) {
      return null;
    }
    String id = ServiceProperties.value(context, ACCESS_KEY);
    String secret = ServiceProperties.value(context, SECRET_KEY);
    String token = ServiceProperties.value(context, SESSION_TOKEN);
    if (id == null || secret == null) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "there are no keys. Set Access Key ID and Secret Access Key.");
    }
    return token == null
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }

  private static Map<String, String> dynamic(
      PropertyContext context, Collection<PropertyDescriptor> all) {
    Map<String, String> values = ServiceProperties.dynamicValues(context, all, NAMED);
    for (String name : values.keySet()) {
      if (name.startsWith("fs.s3")) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            name
                + " is a key of Hadoop's S3 driver, which is not used. Remove it, and set this service's own properties.");
      }
    }
    return values;
  }
}
