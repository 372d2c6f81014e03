package io.icefloe.nifi.catalog.s3;

import com.google.common.primitives.Ints;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;

/** Where a store is, whom to act as, and how patiently. */
public final class S3Settings {
  final S3Address address;
  final @Nullable AwsCredentials keys;
  final @Nullable String role;
  final boolean vended;
  final Map<String, String> properties;
  final int connectMillis;
  final int socketMillis;
  final int connections;
  final int retries;

  /**
   * Throws a fault if a number among the properties is wrong.
   *
   * @param keys null for the SDK's default chain
   * @param vended whether the files are reached with a REST catalog's keys, so that the others only
   *     sign requests to that catalog
   * @param properties Iceberg's own keys
   */
  public S3Settings(
      S3Address address,
      @Nullable AwsCredentials keys,
      @Nullable String role,
      boolean vended,
      Map<String, String> properties) {
    this.address = address;
    this.keys = keys;
    this.role = role;
    this.vended = vended;
    this.properties = new HashMap<>(properties);
    // With this the store refuses an upload that was damaged on its way.
    this.properties.putIfAbsent("s3.checksum-enabled", "true");
    // The connections belong to AwsClients, so Iceberg need not warn of a storage left open.
    this.properties.put("init-creation-stacktrace", "false");
    connectMillis = number(properties, "http-client.apache.connection-timeout-ms", 10_000, 1);
    socketMillis = number(properties, "http-client.apache.socket-timeout-ms", 60_000, 1);
    connections = number(properties, "http-client.apache.max-connections", 500, 1);
    retries = number(properties, "s3.retry.num-retries", 3, 0);
  }

  private static int number(Map<String, String> properties, String key, int unset, int least) {
    Integer value = Ints.tryParse(properties.getOrDefault(key, Integer.toString(unset)));
    if (value == null || value < least) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, key + " takes a whole number of at least " + least + ".");
    }
    return value;
  }
}
