package io.icefloe.nifi.catalog.rest;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.ForbiddenException;

/** The failures of a REST catalog. */
public final class RestErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return List.of(
        // A token that has expired cannot be told from a wrong one, and neither is a FlowFile's
        // fault.
        ErrorRule.temporary(
            "NotAuthorizedException",
            "",
            "the catalog does not know who is asking (%s). Check Authentication Strategy, and that its token or keys are right and have not expired."),
        ErrorRule.temporary(
            "RestExpired",
            "",
            "the keys that sign requests to the catalog have expired (%s). Give the Storage Service new ones."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "ForbiddenException",
            "",
            "the catalog denied access (%s). Grant it to this service's user, and check Warehouse Location and Access Token Scopes."),
        ErrorRule.permanent(
            ErrorCode.NOT_FOUND,
            "NoSuchWarehouseException",
            "",
            "the catalog has no such warehouse (%s). Check Warehouse Location, which for most catalogs is a name, and Catalog URI."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "BadRequestException",
            "",
            "the catalog refused a request (%s). Check Warehouse Location, and that the catalog allows such a table or change."),
        ErrorRule.temporary(
            "SSLHandshakeException|SSLPeerUnverifiedException",
            "",
            "no TLS connection could be made (%s). The server's certificate must name its host and be trusted: by the SSL Context Service for a REST catalog, or else by NiFi's Java."));
  }

  @Override
  public List<ErrorRule> general() {
    return List.of(
        ErrorRule.temporary(
            "RESTException",
            "",
            "the catalog gave no proper answer (%s). The work is tried again; if this lasts, check Catalog URI, and whether it needs http or https."));
  }

  /** Amazon's catalogs refuse expired keys with the status for denied access. */
  @Override
  public String remoteType(Throwable cause) {
    return cause instanceof ForbiddenException
            && StringUtils.containsIgnoreCase(cause.getMessage(), "expired")
        ? "RestExpired"
        : "";
  }
}
