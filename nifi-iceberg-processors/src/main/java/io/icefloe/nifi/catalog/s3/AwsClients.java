package io.icefloe.nifi.catalog.s3;

import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import software.amazon.awssdk.core.client.builder.SdkSyncClientBuilder;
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
 * The AWS clients of one catalog service, which share their connections and keys. Nothing is built
 * until it is used. Iceberg's own factory is not used, because in 1.1.0 it takes no region and
 * picks an HTTP client that lets a download end early.
 */
public final class AwsClients {
  private final S3Settings settings;
  private final CloseableGroup owned = new CloseableGroup();
  private final Map<S3Address, S3Client> stores = new HashMap<>();
  private @Nullable SdkHttpClient http;
  private @Nullable AwsCredentialsProvider credentials;
  private boolean closed;

  AwsClients(S3Settings settings) {
    this.settings = settings;
    owned.setSuppressCloseFailure(true);
  }

  synchronized S3Client s3(S3Address address) {
    requireOpen();
    return stores.computeIfAbsent(address, this::connect);
  }

  private S3Client connect(S3Address address) {
    S3ClientBuilder builder =
        S3Client.builder()
            .forcePathStyle(address.pathStyle)
            // Iceberg asks for ranges, which have no checksum.
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (address.endpoint != null) {
      // Many compatible stores know only the MD5 checksum, and not the newer ones that the SDK
      // sends unasked.
      builder
          .endpointOverride(address.endpoint)
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .addPlugin(LegacyMd5Plugin.create());
    }
    return build(
        builder, address.region(), settings.vended ? AwsClients::noKeysOfItsOwn : credentials());
  }

  private static AwsCredentials noKeysOfItsOwn() {
    throw new IllegalStateException("Each request must bring the keys of its table");
  }

  /**
   * Builds the client of another AWS service, with the store's region and keys. It is closed with
   * the store.
   */
  public synchronized <
          B extends AwsClientBuilder<B, C> & SdkSyncClientBuilder<B, C>, C extends AutoCloseable>
      C build(B builder) {
    return build(builder, region(), credentials());
  }

  private <B extends AwsClientBuilder<B, C> & SdkSyncClientBuilder<B, C>, C extends AutoCloseable>
      C build(B builder, Region region, AwsCredentialsProvider keys) {
    C client =
        builder
            .httpClient(http())
            .region(region)
            .credentialsProvider(keys)
            .overrideConfiguration(
                config ->
                    config
                        .addExecutionInterceptor(new QuotedTokens())
                        .retryStrategy(
                            AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(settings.retries + 1)
                                .build()))
            .build();
    owned.addCloseable(client);
    return client;
  }

  /** This may ask the SDK's default chain. */
  public Region region() {
    return settings.address.region();
  }

  /** The service's own keys, or those of the role that it assumes. */
  public synchronized AwsCredentialsProvider credentials() {
    requireOpen();
    if (credentials == null) {
      AwsCredentialsProvider own =
          settings.keys != null
              ? StaticCredentialsProvider.create(settings.keys)
              : DefaultCredentialsProvider.builder().build();
      credentials = settings.role == null ? own : assume(settings.role, own);
    }
    return credentials;
  }

  private AwsCredentialsProvider assume(String role, AwsCredentialsProvider own) {
    StsClientBuilder builder = StsClient.builder();
    URI endpoint = settings.address.endpoint;
    // A compatible store grants roles at its own address, and its keys must not go to Amazon.
    if (endpoint != null && !endpoint.getHost().matches("(?i).*\\.amazonaws\\.com(\\.cn)?")) {
      builder.endpointOverride(endpoint);
    }
    Map<String, String> properties = settings.properties;
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(build(builder, region(), own))
        .refreshRequest(
            request ->
                request
                    .roleArn(role)
                    .roleSessionName(
                        properties.getOrDefault("client.assume-role.session-name", "nifi-iceberg"))
                    .externalId(properties.get("client.assume-role.external-id")))
        .build();
  }

  private SdkHttpClient http() {
    if (http == null) {
      http =
          ApacheHttpClient.builder()
              .connectionTimeout(Duration.ofMillis(settings.connectMillis))
              .socketTimeout(Duration.ofMillis(settings.socketMillis))
              .maxConnections(settings.connections)
              .build();
      owned.addCloseable(http);
    }
    return http;
  }

  synchronized void requireOpen() {
    if (closed) {
      throw DoAsFileIO.disabled();
    }
  }

  synchronized void close() {
    closed = true;
    try {
      owned.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
