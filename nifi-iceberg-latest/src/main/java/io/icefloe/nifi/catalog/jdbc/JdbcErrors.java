package io.icefloe.nifi.catalog.jdbc;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The failures of a JDBC catalog's database, told apart by the class of their SQL state. */
public final class JdbcErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return List.of(
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "SqlState42",
            "",
            "the catalog's database refused a statement (%s). Let the Connection Pool's user read and change iceberg_tables and iceberg_namespace_properties, and create them if they are missing."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "SqlState22",
            "",
            "the catalog's database cannot store a value (%s). Use a shorter or plainer name or location."),
        ErrorRule.temporary(
            "SQLException",
            "",
            "the catalog's database failed (%s). The work is tried again; if this lasts, check the database and the Connection Pool."));
  }

  @Override
  public String remoteType(Throwable cause) {
    return cause instanceof SQLException failure
        ? "SqlState" + StringUtils.left(failure.getSQLState(), 2)
        : "";
  }
}
