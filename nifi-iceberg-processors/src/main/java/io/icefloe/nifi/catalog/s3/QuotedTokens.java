package io.icefloe.nifi.catalog.s3;

import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/**
 * Keeps session tokens out of errors. An AWS service that refuses a signature quotes the request's
 * headers, and the token is one of them.
 */
public final class QuotedTokens implements ExecutionInterceptor {
  private static final Pattern TOKEN = Pattern.compile("(?i)(?<=x-amz-security-token:)[^\\s\"']+");

  QuotedTokens() {}

  public static String censor(String text) {
    return TOKEN.matcher(text).replaceAll("********");
  }

  @Override
  public Throwable modifyException(Context.FailedExecution failed, ExecutionAttributes attributes) {
    Throwable thrown = failed.exception();
    if (!(thrown instanceof AwsServiceException)
        || !TOKEN.matcher(String.valueOf(thrown.getMessage())).find()) {
      return thrown;
    }
    AwsServiceException refusal = (AwsServiceException) thrown;
    String message = censor(String.valueOf(refusal.awsErrorDetails().errorMessage()));
    return refusal.toBuilder()
        .message(message)
        .awsErrorDetails(refusal.awsErrorDetails().toBuilder().errorMessage(message).build())
        .build();
  }
}
