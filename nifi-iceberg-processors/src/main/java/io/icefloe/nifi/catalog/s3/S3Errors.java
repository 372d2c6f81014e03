package io.icefloe.nifi.catalog.s3;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** The failures of S3, and of the service that grants roles. */
public final class S3Errors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return ImmutableList.of(
        ErrorRule.temporary(
            codes("ExpiredToken|ExpiredTokenException|TokenRefreshRequired"),
            "",
            "the keys for S3 have expired (%s). A role or the default chain renews them by itself; otherwise give the storage service new ones."),
        ErrorRule.temporary(
            codes("RequestTimeTooSkewed|RequestExpired"),
            "",
            "this node's clock is too far from the store's (%s). Set it right."),
        ErrorRule.permanent(
            ErrorCode.UNSUPPORTED,
            codes("Status501"),
            "",
            "the store lacks a feature that the request needs (%s). Check the storage service's dynamic properties, such as those for encryption."),
        ErrorRule.temporary(
            codes("\\w*Quota\\w*|XMinioStorageFull"),
            "",
            "the store or the bucket is full (%s). The work is tried again."),
        // The copy or completion of an upload can fail in the body of a reply with status 200.
        ErrorRule.temporary(
            codes(
                "SlowDown|\\w*Throttl\\w*|TooManyRequests\\w*|RequestLimitExceeded|RequestTimeout|InternalError|OperationAborted|NoSuchUpload|BadDigest|IncompleteBody|Status(408|429|5\\d\\d)"),
            "",
            "the store is busy or failing (%s). The work is tried again."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            codes(
                "InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|InvalidTokenId|InvalidClientTokenId"),
            "",
            "the store refused the keys (%s). Check Access Key ID, Secret Access Key and Session Token on the storage service."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            codes(
                "PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException|InvalidRegion|Status301"),
            "",
            "the bucket is in another region (%s). Set Client Region on the storage service."),
        ErrorRule.permanent(
            ErrorCode.NOT_FOUND,
            codes("NoSuchBucket"),
            "",
            "the bucket does not exist (%s). Create it, or check the table's location, and Endpoint URL and Path Style Access on the storage service."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            codes("AccessDenied|AllAccessDisabled"),
            "",
            "the store denied access (%s). Let the storage service's keys or role list the bucket, and get, put and delete its objects."),
        ErrorRule.temporary(
            "",
            "Unable to load (credentials|region)",
            "the default chain found no keys or no region (%s). Supply them on each node, or set them on the storage service."),
        ErrorRule.temporary(
            "",
            "UnknownHostException when attempting to interact",
            "the store's host name does not resolve. Check Endpoint URL and Client Region on the storage service. A compatible store may need Path Style Access."));
  }

  @Override
  public List<ErrorRule> general() {
    return ImmutableList.of(
        ErrorRule.temporary(
            "SdkClientException",
            "Connection pool shut down",
            "the store could not be reached (%s). Check Endpoint URL on the storage service, and whether it needs http or https."),
        // A refusal that names no cause may have been an expired token.
        ErrorRule.temporary(
            codes("Unexplained"),
            "",
            "the store refused a request without saying why (%s). If this lasts, check Endpoint URL and the keys on the storage service."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "AwsServiceException",
            "",
            "the store refused a request (%s). Check the storage service's properties."));
  }

  /** The prefix keeps a code such as InvalidToken apart from Hadoop's exception of that name. */
  private static String codes(String alternatives) {
    return "S3(" + alternatives + ")";
  }

  /** The code in the body of a refusal, or empty text. */
  static String code(AwsServiceException refusal) {
    return refusal.awsErrorDetails() == null
        ? ""
        : Strings.nullToEmpty(refusal.awsErrorDetails().errorCode());
  }

  @Override
  public String remoteType(Throwable cause) {
    if (!(cause instanceof AwsServiceException)) {
      return "";
    }
    AwsServiceException refusal = (AwsServiceException) cause;
    return "S3"
        + StringUtils.defaultIfEmpty(code(refusal).replace(".", ""), "Unexplained")
        + " S3Status"
        + refusal.statusCode();
  }

  @Override
  public boolean isIoFailure(Throwable cause) {
    return cause instanceof SdkException
        || (cause instanceof IllegalStateException
            && "Connection pool shut down".equals(cause.getMessage()));
  }
}
