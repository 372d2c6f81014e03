package io.icefloe.nifi.catalog.rest;

import com.google.common.base.Suppliers;
import io.icefloe.nifi.catalog.s3.AwsClients;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.RESTSigV4AuthSession;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.OAuth2Util;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.signer.Aws4Signer;
import software.amazon.awssdk.regions.Region;

/** How requests to a REST catalog prove who sends them. */
public interface RestAuthentication extends AuthSession {
  RestAuthentication NONE = request -> request;

  static RestAuthentication bearer(String token) {
    return new RestAuthentication() {
      @Override
      public HTTPRequest authenticate(HTTPRequest request) {
        return withToken(request, token);
      }

      @Override
      public String censor(String text) {
        return text.replace(token, "********");
      }
    };
  }

  static HTTPRequest withToken(HTTPRequest request, String token) {
    return ImmutableHTTPRequest.builder()
        .from(request)
        .headers(request.headers().putIfAbsent(HTTPHeaders.of(OAuth2Util.authHeaders(token))))
        .build();
  }

  /** Signs with Iceberg's own signer, and the Storage Service's region and keys. */
  @SuppressWarnings("deprecation") // It is the signer that Iceberg takes.
  static RestAuthentication sigV4(AwsClients aws, Map<String, String> properties) {
    AwsProperties signing =
        new AwsProperties(properties) {
          @Override
          public Region restSigningRegion() {
            return properties.containsKey(REST_SIGNER_REGION)
                ? super.restSigningRegion()
                : aws.region();
          }

          @Override
          public AwsCredentialsProvider restCredentialsProvider() {
            return aws.credentials();
          }
        };
    // The default chain may be asked for the region, which must wait for the first request.
    Supplier<AuthSession> signer =
        Suppliers.memoize(
            () -> new RESTSigV4AuthSession(Aws4Signer.create(), AuthSession.EMPTY, signing));
    return request -> signer.get().authenticate(request);
  }

  /**
   * Forgets a token that the catalog has refused. Returns whether another try could bring a new
   * one.
   */
  default boolean renew() {
    return false;
  }

  /** Blanks out the secrets that are not among the service's properties. */
  default String censor(String text) {
    return text;
  }

  @Override
  default void close() {}
}
