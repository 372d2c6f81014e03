package io.icefloe.nifi.catalog.s3;

import java.net.URI;
import java.util.Map;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;

/** Where a store is, and how its buckets are addressed. */
public final class S3Address {
  final @Nullable URI endpoint;
  final boolean pathStyle;
  private final @Nullable String region;

  /** Without an endpoint the store is Amazon's. */
  public S3Address(@Nullable URI endpoint, @Nullable String region, boolean pathStyle) {
    this.endpoint = endpoint;
    this.region = region;
    this.pathStyle = pathStyle;
  }

  /** Takes what is not set here from the settings that a REST catalog sends with a table. */
  S3Address completedBy(Map<String, String> config) {
    String theirs = config.get("s3.endpoint");
    return new S3Address(
        endpoint == null && theirs != null ? URI.create(theirs) : endpoint,
        StringUtils.firstNonEmpty(region, config.get("client.region"), config.get("s3.region")),
        pathStyle || Boolean.parseBoolean(config.get("s3.path-style-access")));
  }

  /** This may ask the SDK's default chain. */
  Region region() {
    if (region != null) {
      return Region.of(region);
    }
    return endpoint != null ? Region.US_EAST_1 : new DefaultAwsRegionProviderChain().getRegion();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof S3Address
        && Objects.equals(endpoint, ((S3Address) other).endpoint)
        && Objects.equals(region, ((S3Address) other).region)
        && pathStyle == ((S3Address) other).pathStyle;
  }

  @Override
  public int hashCode() {
    return Objects.hash(endpoint, region, pathStyle);
  }
}
