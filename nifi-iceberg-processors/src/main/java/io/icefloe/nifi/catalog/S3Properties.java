package io.icefloe.nifi.catalog;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.catalog.s3.S3Settings;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.error.Fault;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.HashMap;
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
    @Means("The keys that are set here.")
    ACCESS_KEY,
    @Means(
        "Wherever the AWS SDK finds keys on each node: system properties, the environment, a profile, or the role of the container or instance.")
    DEFAULT_CHAIN
  }

  static final PropertyDescriptor ENDPOINT =
      HadoopSettings.text("s3-endpoint", "Endpoint URL")
          .description(
              "The address of a compatible store, such as https://minio.example.com:9000. Unset: Amazon S3.")
          .build();
  static final PropertyDescriptor REGION =
      HadoopSettings.text("s3-region", "Client Region")
          .description(
              "The buckets' region, such as eu-west-1. Unset: us-east-1 with an Endpoint URL, else the region that the default chain finds.")
          .build();
  static final PropertyDescriptor PATH_STYLE =
      HadoopSettings.text("s3-path-style-access", "Path Style Access")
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
          .description("Where the keys come from.")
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
              "The token of temporary keys. When they expire, FlowFiles wait until you set new ones.")
          .build();
  static final PropertyDescriptor ROLE =
      HadoopSettings.text("s3-assume-role-arn", "Assume Role ARN")
          .description(
              "A role to assume with those keys, such as arn:aws:iam::123456789012:role/etl. Its session is renewed by itself.")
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

  /**
   * Iceberg's keys for what the named properties set. As dynamic ones they would have no effect.
   */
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
    return HadoopSettings.text(name, displayName)
        .sensitive(true)
        .dependsOn(AUTHENTICATION, Authentication.ACCESS_KEY.name());
  }

  static S3Settings settings(PropertyContext context, Collection<PropertyDescriptor> all) {
    URI endpoint = endpoint(HadoopSettings.value(context, ENDPOINT));
    AwsCredentials keys = keys(context);
    String region = StringUtils.lowerCase(HadoopSettings.value(context, REGION), Locale.ROOT);
    if (region == null && endpoint != null) {
      region = "us-east-1";
    } else if (region == null && keys != null) {
      throw Fault.permanent(
          "there is no region. Set Client Region for Amazon S3, or Endpoint URL for another store.");
    } else if (region != null && !region.matches("[a-z0-9_-]+")) {
      throw Fault.permanent("Client Region takes a region's code, such as eu-west-1.");
    }
    return new S3Settings(
        endpoint,
        region,
        context.getProperty(PATH_STYLE).asBoolean(),
        keys,
        HadoopSettings.value(context, ROLE),
        dynamic(context, all));
  }

  /** The message does not repeat the text, which may have a password in it. */
  private static @Nullable URI endpoint(@Nullable String typed) {
    if (typed == null) {
      return null;
    }
    Fault notAnAddress =
        Fault.permanent(
            "Endpoint URL is not an address like https://minio.example.com:9000, with no bucket or user in it.");
    try {
      URI uri = new URI(StringUtils.stripEnd(typed, "/"));
      if (!StringUtils.equalsAnyIgnoreCase(uri.getScheme(), "http", "https")
          || uri.getHost() == null
          || uri.getUserInfo() != null) {
        throw notAnAddress;
      }
      return uri;
    } catch (URISyntaxException e) {
      throw notAnAddress;
    }
  }

  /** Null stands for the default chain. NiFi keeps the values of the properties that it hides. */
  private static @Nullable AwsCredentials keys(PropertyContext context) {
    if (!Authentication.ACCESS_KEY.name().equals(context.getProperty(AUTHENTICATION).getValue())) {
      return null;
    }
    String id = HadoopSettings.value(context, ACCESS_KEY);
    String secret = HadoopSettings.value(context, SECRET_KEY);
    String token = HadoopSettings.value(context, SESSION_TOKEN);
    if (id == null || secret == null) {
      throw Fault.permanent("there are no keys. Set Access Key ID and Secret Access Key.");
    }
    return token == null
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }

  private static Map<String, String> dynamic(
      PropertyContext context, Collection<PropertyDescriptor> all) {
    Map<String, String> values = new HashMap<>();
    for (PropertyDescriptor property : all) {
      String name = property.getName().trim();
      String value = property.isDynamic() ? HadoopSettings.value(context, property) : null;
      if (value == null) {
        continue;
      }
      PropertyDescriptor named = NAMED.get(name);
      if (named != null) {
        throw Fault.permanent(
            name + " has no effect here. Remove it, and set " + named.getDisplayName() + ".");
      }
      if (name.startsWith("fs.s3")) {
        throw Fault.permanent(
            name
                + " is a key of Hadoop's S3 driver, which is not used. Remove it, and set this service's own properties.");
      }
      values.put(name, value);
    }
    return values;
  }
}
