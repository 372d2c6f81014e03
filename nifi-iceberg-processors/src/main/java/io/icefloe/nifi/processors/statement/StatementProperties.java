package io.icefloe.nifi.processors.statement;

import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.flag;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.sql.Script;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;

/** The properties of ExecuteIcebergStatement. */
public final class StatementProperties {
  public static final PropertyDescriptor STATEMENT =
      property("statement", "Statement", PropertyValues.validator(Script::check))
          .description(
              "One or more statements in Spark SQL, with semicolons between them, such as"
                  + " DELETE FROM sales.orders WHERE customer = :customer. Here :name stands for the"
                  + " value of the dynamic property or attribute of that name. To use that value as"
                  + " the name of a table, column, branch or tag, write IDENTIFIER(:name).")
          .required(true)
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone", PropertyValues.TIME_ZONE)
          .description(
              "The time zone, such as Asia/Shanghai or +08:00, of times without an offset in"
                  + " WHERE and SET, like Spark's session time zone. If not set, NiFi's own time"
                  + " zone is used.")
          .build();

  public static final PropertyDescriptor DRY_RUN =
      flag("dry-run", "Dry Run")
          .description(
              "Only reports what the statements would do, with the number of rows, and changes nothing.")
          .build();

  public static final List<PropertyDescriptor> ALL =
      ImmutableList.of(TableAddress.CATALOG, STATEMENT, TIME_ZONE, DRY_RUN);

  private StatementProperties() {}

  public static PropertyDescriptor binding(String name) {
    return expression(name, name)
        .description("The value of :" + name + " in Statement.")
        .dynamic(true)
        .build();
  }

  /** Parses the script, with the values that these attributes give its parameters. */
  public static Script script(ProcessContext context, Map<String, String> attributes) {
    return Script.parse(
        context.getProperty(STATEMENT).getValue(), PropertyValues.bindings(context, attributes));
  }
}
