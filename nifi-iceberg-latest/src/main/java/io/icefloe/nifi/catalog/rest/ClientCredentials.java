package io.icefloe.nifi.catalog.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import com.google.common.base.Throwables;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;

/**
 * OAuth2's client credentials flow. A token is fetched when a request needs one, and again shortly
 * before it expires or when the catalog refuses it. Iceberg's own renewal is not used, because it
 * runs on a timer that stops for good once the authorization server has been down.
 */
public final class ClientCredentials implements RestAuthentication {
  /** The part of a token's life after which it is replaced. */
  private static final double USABLE_LIFE = 0.8;

  private final HttpClients clients;
  private final String server;
  private final Map<String, String> form = new HashMap<>();
  private volatile @Nullable String token;
  private Instant renewAt = Instant.MIN;

  /** Without a {@code server}, the catalog itself is asked for tokens. */
  public ClientCredentials(
      HttpClients clients, @Nullable URI server, String id, String secret, String scope) {
    this.clients = clients;
    this.server = server == null ? ResourcePaths.tokens() : server.toString();
    form.putAll(OAuth2Util.buildOptionalParam(clients.properties(), scope));
    form.putAll(
        Map.of("grant_type", "client_credentials", "client_id", id, "client_secret", secret));
  }

  @Override
  public HTTPRequest authenticate(HTTPRequest request) {
    return RestAuthentication.withToken(request, token());
  }

  private synchronized String token() {
    Instant now = Instant.now();
    if (now.isAfter(renewAt)) {
      OAuthTokenResponse granted = fetch();
      Integer seconds = granted.expiresInSeconds();
      renewAt =
          seconds == null ? Instant.MAX : now.plusMillis((long) (seconds * 1000L * USABLE_LIFE));
      token = granted.token();
    }
    return requireNonNull(token);
  }

  /**
   * The fault is always temporary, because it is a problem of the service and not of any FlowFile.
   */
  private OAuthTokenResponse fetch() {
    try (RESTClient client = clients.open(clients.properties(), NONE)) {
      OAuthTokenResponse granted =
          client.postForm(server, form, OAuthTokenResponse.class, Map.of(), new Refusal());
      granted.validate();
      return granted;
    } catch (IOException | RuntimeException e) {

      Throwable root = Throwables.getRootCause(e);
      if (Throwables.getCausalChain(e).stream().anyMatch(SSLException.class::isInstance)) {
        throw Fault.of(e);
      }
      // The cause is left out, because a reply that cannot be parsed is quoted with its token.
      boolean quotesReply =
          root instanceof IllegalArgumentException || root instanceof JacksonException;
      throw Fault.temporary(
          "the authorization server gave no token ("
              + (quotesReply
                  ? "its reply is not an OAuth2 token"
                  : clients.censor(Fault.describe(root)))
              + "). Check Authorization Server URI, Client ID, Client Secret and Access Token Scopes.");
    }
  }

  @Override
  public synchronized boolean renew() {
    renewAt = Instant.MIN;
    return true;
  }

  @Override
  public String censor(String text) {
    return StringUtils.replace(text, token, "********");
  }

  /** Quotes the server's reply. Iceberg's own handler would also log one that it cannot parse. */
  private static final class Refusal extends ErrorHandler {
    @Override
    public ErrorResponse parseResponse(int status, String body) {
      return ErrorResponse.builder().responseCode(status).withMessage(body).build();
    }

    @Override
    public void accept(ErrorResponse error) {
      throw new RESTException("status %d: %s", error.code(), error.message());
    }
  }
}
