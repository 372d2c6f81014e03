package io.icefloe.nifi.catalog.rest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import io.icefloe.nifi.catalog.s3.QuotedTokens;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.error.Fault;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;

/**
 * Stands before every call of Iceberg's REST client. It keeps the service's own authentication in
 * place, repeats a call once with a new token, and keeps secrets out of what the server's errors
 * say.
 */
final class AuthenticatedCalls extends AbstractInvocationHandler {
  /** The status by which Iceberg's protocol says that a token has expired. */
  private static final int AUTHENTICATION_TIMEOUT = 419;

  /**
   * The statuses for a request that is too large, invalid or not supported, as a commit is by a
   * catalog that is read-only. Iceberg would report them like a lost connection.
   */
  private static final Set<Integer> NEVER_SERVED = Set.of(405, 406, 413, 422, 501);

  private final RESTClient client;
  private final RestAuthentication authentication;
  private final HttpClients clients;

  private AuthenticatedCalls(
      HttpClients clients, Map<String, String> config, RestAuthentication authentication) {
    this.client = clients.open(config, authentication);
    this.authentication = authentication;
    this.clients = clients;
  }

  static RESTClient open(
      HttpClients clients, Map<String, String> config, RestAuthentication authentication) {
    return Reflection.newProxy(
        RESTClient.class, new AuthenticatedCalls(clients, config, authentication));
  }

  @Override
  protected @Nullable Object handleInvocation(
      Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
    if (method.getName().equals("withAuthSession")) {
      return proxy;
    }
    Object[] guarded =
        Arrays.stream(arguments)
            .map(given -> given instanceof ErrorHandler handler ? new Errors(handler) : given)
            .toArray();
    try {
      return call(method, guarded);
    } catch (NotAuthorizedException refused) {
      // The catalog has done nothing with the request, so even a commit can be sent again.
      if (!authentication.renew()) {
        throw refused;
      }
      return call(method, guarded);
    }
  }

  private @Nullable Object call(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException e) {
      Throwable thrown = requireNonNull(e.getCause());
      // The client says in this way that it was closed under a call.
      throw thrown instanceof IllegalStateException
              && StringUtils.contains(thrown.getMessage(), "shut down")
          ? DoAsFileIO.disabled()
          : thrown;
    }
  }

  private final class Errors extends ErrorHandler {
    private final ErrorHandler icebergs;

    Errors(ErrorHandler icebergs) {
      this.icebergs = icebergs;
    }

    /**
     * The type stays null if the reply is not from an Iceberg catalog, as when a gateway answers
     * for it.
     */
    @Override
    public ErrorResponse parseResponse(int status, String body) {
      String censored = QuotedTokens.censor(authentication.censor(clients.censor(body)));
      ErrorResponse.Builder error = ErrorResponse.builder().responseCode(status);
      try {
        ErrorResponse parsed = ErrorResponseParser.fromJson(censored);
        return error
            .withType(Strings.nullToEmpty(parsed.type()))
            .withMessage(parsed.message())
            .build();
      } catch (RuntimeException notIcebergs) {
        return error.withMessage(StringUtils.abbreviate(censored, 300)).build();
      }
    }

    @Override
    public void accept(ErrorResponse error) {
      if (error.code() == AUTHENTICATION_TIMEOUT) {
        throw new NotAuthorizedException("%s", error.message());
      }
      // Without this, a gateway whose catalog is down would seem to say that the table is missing.
      if (error.code() == 404 && error.type() == null) {
        throw Fault.temporary(
            "the server answers 404, and not as an Iceberg REST catalog. Check Catalog URI: it ends before /v1, as in https://example.com/api/catalog.");
      }
      if (NEVER_SERVED.contains(error.code())
          || (error.code() == 400 && "IllegalArgumentException".equals(error.type()))) {
        throw new BadRequestException("status %d: %s", error.code(), error.message());
      }
      icebergs.accept(error);
    }
  }
}
