package io.icefloe.nifi.catalog.glue;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.util.List;
import software.amazon.awssdk.services.glue.model.GlueException;

/** The failures of Glue. Those that any AWS service can have, such as expired keys, are S3's. */
public final class GlueErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return List.of(
        ErrorRule.temporary(
            "Glue(ThrottlingException|OperationTimeoutException|ConcurrentModificationException|Status(429|5\\d\\d))",
            "",
            "Glue is busy or failing (%s). The work is tried again."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "Glue(UnrecognizedClientException|InvalidSignatureException)",
            "",
            "Glue refused the keys (%s). Check the keys and Client Region on the Storage Service."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "GlueAccessDeniedException",
            "",
            "Glue denied access (%s). Check Glue Catalog ID, and let the Storage Service's keys or role get, create and update its databases and tables."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "Glue(InvalidInput|Validation|EntityNotFound|ResourceNumberLimitExceeded)Exception",
            "",
            "Glue refused a request (%s). Check the names, and Glue Catalog ID."));
  }

  @Override
  public String remoteType(Throwable cause) {
    return cause instanceof GlueException refusal && refusal.awsErrorDetails() != null
        ? "Glue" + refusal.awsErrorDetails().errorCode() + " GlueStatus" + refusal.statusCode()
        : "";
  }
}
