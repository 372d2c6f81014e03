package io.icefloe.nifi.catalog.rest;

import com.google.common.util.concurrent.UncheckedExecutionException;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.math.NumberUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.s3.DelegatingS3Client;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Request;

/**
 * The S3 keys that a REST catalog has handed out for one table. They are fetched again shortly
 * before they expire, and when the store refuses them, so that work of any length can go on.
 */
final class VendedKeys {
  /** This is longer than a request to the catalog may hang. */
  private static final Duration MARGIN = Duration.ofMinutes(4);

  /**
   * The pause between renewals while the keys last. A catalog may hand out the same ones again, or
   * be down.
   */
  private static final Duration EARLY_PAUSE = Duration.ofSeconds(20);

  /**
   * The pause between other renewals, so that a store that denies access does not flood the
   * catalog.
   */
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);

  private final Supplier<TableReply> load;
  private final Lock renewing = new ReentrantLock();
  private volatile TableReply current;
  private Instant lastTry = Instant.MIN;
  private @Nullable RuntimeException lastFailure;

  VendedKeys(TableReply first, Supplier<TableReply> load) {
    this.current = first.onlyConfig();
    this.load = load;
  }

  private AwsCredentials keys(String location) {
    long expiry =
        NumberUtils.toLong(
            current.config(location).get("s3.session-token-expires-at-ms"), Long.MAX_VALUE);
    long left = expiry - Instant.now().toEpochMilli();
    if (left <= 0) {
      renewOrThrow();
    } else if (left < MARGIN.toMillis() && renewing.tryLock()) {
      // While the keys last, other threads go on with them, and a failure stops nothing.
      try {
        tryToRenew(EARLY_PAUSE);
      } finally {
        renewing.unlock();
      }
    }
    Map<String, String> config = current.config(location);
    String id = config.get("s3.access-key-id");
    String secret = config.get("s3.secret-access-key");
    String token = config.get("s3.session-token");
    if (id == null || secret == null) {
      throw Fault.permanent(
          ErrorCode.ACCESS_DENIED,
          "the catalog handed out no S3 keys for the table. Turn on credential vending there and allow it for this user, or give the Storage Service keys of its own. Remote signing is not supported.");
    }
    return token == null
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }

  private void renewOrThrow() {
    renewing.lock();
    try {
      tryToRenew(LEAST_PAUSE);
      if (lastFailure != null) {
        throw new UncheckedExecutionException(lastFailure);
      }
    } finally {
      renewing.unlock();
    }
  }

  /** The caller holds the lock. */
  private void tryToRenew(Duration pause) {
    if (Instant.now().minus(pause).isAfter(lastTry)) {
      try {
        current = load.get().onlyConfig();
        lastFailure = null;
      } catch (RuntimeException e) {
        lastFailure = e;
      }
      lastTry = Instant.now();
    }
  }

  /** Returns other keys than the refused ones, or null if the catalog has none. */
  private @Nullable AwsCredentials replace(AwsCredentials refused, String location) {
    if (keys(location).equals(refused)) {
      renewOrThrow();
    }
    AwsCredentials latest = keys(location);
    return latest.equals(refused) ? null : latest;
  }

  /** A view of a shared client that sends these keys. Closing it leaves that client open. */
  S3Client signing(S3Client shared) {
    return new DelegatingS3Client(shared) {
      @Override
      protected <T extends S3Request, R> R invokeOperation(T request, Function<T, R> operation) {
        String location = location(request);
        AwsCredentials keys = keys(location);
        try {
          return operation.apply(signed(request, keys));
        } catch (S3Exception e) {
          // Stores word an expired key in many ways, and not at all in the reply to a HEAD request.
          AwsCredentials others =
              e.statusCode() == 400 || e.statusCode() == 403 ? replace(keys, location) : null;
          if (others == null) {
            throw e;
          }
          return operation.apply(signed(request, others));
        }
      }

      @Override
      public void close() {}
    };
  }

  private static String location(S3Request request) {
    String key =
        request instanceof DeleteObjectsRequest bulk
            ? bulk.delete().objects().get(0).key()
            : request
                .getValueForField("Key", String.class)
                .or(() -> request.getValueForField("Prefix", String.class))
                .orElse("");
    return "s3://" + request.getValueForField("Bucket", String.class).orElse("") + "/" + key;
  }

  @SuppressWarnings("unchecked") // A request's builder builds a request of the same class.
  private static <T extends S3Request> T signed(T request, AwsCredentials keys) {
    AwsRequestOverrideConfiguration.Builder settings =
        request
            .overrideConfiguration()
            .map(AwsRequestOverrideConfiguration::toBuilder)
            .orElseGet(AwsRequestOverrideConfiguration::builder);
    return (T)
        request.toBuilder()
            .overrideConfiguration(
                settings.credentialsProvider(StaticCredentialsProvider.create(keys)).build())
            .build();
  }
}
