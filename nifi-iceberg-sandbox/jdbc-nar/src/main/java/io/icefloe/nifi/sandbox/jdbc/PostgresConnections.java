package io.icefloe.nifi.sandbox.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.exception.ProcessException;
import org.postgresql.ds.PGSimpleDataSource;

/** Gives NiFi's SQL processors connections to PostgreSQL, in place of DBCPConnectionPool. */
public final class PostgresConnections extends AbstractControllerService implements DBCPService {
  private static final PropertyDescriptor URL = property("url").build();
  private static final PropertyDescriptor USER = property("user").build();
  private static final PropertyDescriptor PASSWORD = property("password").sensitive(true).build();

  private final PGSimpleDataSource source = new PGSimpleDataSource();

  private static PropertyDescriptor.Builder property(String name) {
    return new PropertyDescriptor.Builder().name(name).required(true).addValidator(Validator.VALID);
  }

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return List.of(URL, USER, PASSWORD);
  }

  @OnEnabled
  public void configure(ConfigurationContext context) {
    source.setUrl(context.getProperty(URL).getValue());
    source.setUser(context.getProperty(USER).getValue());
    source.setPassword(context.getProperty(PASSWORD).getValue());
  }

  @Override
  public Connection getConnection() {
    try {
      return source.getConnection();
    } catch (SQLException e) {
      throw new ProcessException(e);
    }
  }
}
