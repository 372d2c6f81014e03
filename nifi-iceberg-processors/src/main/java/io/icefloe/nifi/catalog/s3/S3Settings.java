package io.icefloe.nifi.catalog.s3;

import com.google.common.primitives.Ints;
import io.icefloe.nifi.error.Fault;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.io.CloseableGroup;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/**
 * Where a store is and whom to act as, and the client that follows from that. Iceberg's own factory
 * is not used, because in 1.1.0 it takes no region and picks an HTTP client that lets a download
 * end early.
 */
public final class S3Settings {
  private final @Nullable URI endpoint;
  private final @Nullable String region;
  private final boolean pathStyle;
  private final @Nullable AwsCredentials keys;
  private final @Nullable String role;
  private final Map<String, String> properties;
  private final int connectMillis;
  private final int socketMillis;
  private final int connections;
  private final int retries;

  /**
   * Throws a fault if a number among the properties is wrong.
   *
   * @param region null for the SDK's default chain
   * @param keys null for the SDK's default chain
   * @param properties Iceberg's own keys
   */
  public S3Settings(
      @Nullable URI endpoint,
      @Nullable String region,
      boolean pathStyle,
      @Nullable AwsCredentials keys,
      @Nullable String role,
      Map<String, String> properties) {
    this.endpoint = endpoint;
    this.region = region;
    this.pathStyle = pathStyle;
    this.keys = keys;
    this.role = role;
    this.properties = new HashMap<>(properties);
    // With this the store refuses an upload that was damaged on its way.
    this.properties.putIfAbsent("s3.checksum-enabled", "true");
    connectMillis = number(properties, "http-client.apache.connection-timeout-ms", 10_000, 1);
    socketMillis = number(properties, "http-client.apache.socket-timeout-ms", 60_000, 1);
    connections = number(properties, "http-client.apache.max-connections", 500, 1);
    retries = number(properties, "s3.retry.num-retries", 3, 0);
  }

  private static int number(Map<String, String> properties, String key, int unset, int least) {
    Integer value = Ints.tryParse(properties.getOrDefault(key, Integer.toString(unset)));
    if (value == null || value < least) {
      throw Fault.permanent(key + " takes a whole number of at least " + least + ".");
    }
    return value;
  }

  Map<String, String> properties() {
    return properties;
  }

  /** Builds a client, and adds what it holds to {@code owned}. This may ask the default chain. */
  S3Client connect(CloseableGroup owned) {
    SdkHttpClient http =
        ApacheHttpClient.builder()
            .connectionTimeout(Duration.ofMillis(connectMillis))
            .socketTimeout(Duration.ofMillis(socketMillis))
            .maxConnections(connections)
            .build();
    owned.addCloseable(http);
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(http)
            .forcePathStyle(pathStyle)
            // Iceberg asks for ranges, which have no checksum.
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (endpoint != null) {
      // Many compatible stores know only the MD5 checksum, and not the newer ones that the SDK
      // sends unasked.
      builder
          .endpointOverride(endpoint)
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .addPlugin(LegacyMd5Plugin.create());
    }
    configure(builder, credentials(http, owned));
    S3Client client = builder.build();
    owned.addCloseable(client);
    return client;
  }

  private AwsCredentialsProvider credentials(SdkHttpClient http, CloseableGroup owned) {
    AwsCredentialsProvider own =
        keys != null
            ? StaticCredentialsProvider.create(keys)
            : DefaultCredentialsProvider.builder().build();
    if (role == null) {
      return own;
    }
    StsClientBuilder builder = StsClient.builder().httpClient(http);
    // A compatible store grants roles at its own address, and its keys must not go to Amazon.
    if (endpoint != null && !endpoint.getHost().matches("(?i).*\\.amazonaws\\.com(\\.cn)?")) {
      builder.endpointOverride(endpoint);
    }
    configure(builder, own);
    StsClient sts = builder.build();
    owned.addCloseable(sts);
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(sts)
        .refreshRequest(
            request ->
                request
                    .roleArn(role)
                    .roleSessionName(
                        properties.getOrDefault("client.assume-role.session-name", "nifi-iceberg"))
                    .externalId(properties.get("client.assume-role.external-id")))
        .build();
  }

  private void configure(AwsClientBuilder<?, ?> builder, AwsCredentialsProvider credentials) {
    builder.credentialsProvider(credentials);
    builder.overrideConfiguration(
        client ->
            client.retryStrategy(
                AwsRetryStrategy.standardRetryStrategy().toBuilder()
                    .maxAttempts(retries + 1)
                    .build()));
    if (region != null) {
      builder.region(Region.of(region));
    }
  }
}
