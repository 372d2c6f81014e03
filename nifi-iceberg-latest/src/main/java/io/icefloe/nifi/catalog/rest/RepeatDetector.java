package io.icefloe.nifi.catalog.rest;

import java.io.IOException;
import java.io.OutputStream;
import javax.annotation.Nullable;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.rest.HTTPClient;

/**
 * Notices that a request's body was sent more than once. Iceberg's client repeats a throttled
 * request without saying so, and cannot be told not to. A gateway may have passed the first copy
 * on, so the refusal of a second does not show that a commit will never be applied.
 */
final class RepeatDetector extends CloseableHttpClient {
  private static final DynFields.UnboundField<CloseableHttpClient> APACHE_CLIENT =
      DynFields.builder().hiddenImpl(HTTPClient.class, "httpClient").build();

  private static final ThreadLocal<Boolean> REPEATED = ThreadLocal.withInitial(() -> false);

  private final CloseableHttpClient client;

  private RepeatDetector(CloseableHttpClient client) {
    this.client = client;
  }

  static HTTPClient watch(HTTPClient icebergs) {
    APACHE_CLIENT.set(icebergs, new RepeatDetector(APACHE_CLIENT.get(icebergs)));
    return icebergs;
  }

  static void reset() {
    REPEATED.remove();
  }

  /** Whether this thread has repeated a request since its last {@link #reset}. */
  static boolean hasRepeated() {
    return REPEATED.get();
  }

  @Override
  protected CloseableHttpResponse doExecute(
      @Nullable HttpHost target, ClassicHttpRequest request, @Nullable HttpContext context)
      throws IOException {
    if (request.getEntity() != null) {
      request.setEntity(
          new HttpEntityWrapper(request.getEntity()) {
            private boolean sent;

            @Override
            public void writeTo(OutputStream out) throws IOException {
              if (sent) {
                REPEATED.set(true);
              }
              sent = true;
              super.writeTo(out);
            }
          });
    }
    return CloseableHttpResponse.adapt(client.executeOpen(target, request, context));
  }

  @Override
  public void close(CloseMode mode) {
    client.close(mode);
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
