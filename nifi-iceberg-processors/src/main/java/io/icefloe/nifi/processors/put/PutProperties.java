package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.processors.put.group.Grouping;
import io.icefloe.nifi.processors.put.input.ContentProperties;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.write.overwrite.EmptyOverwrite;
import io.icefloe.nifi.write.upsert.UpsertStrategy;
import java.util.List;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.util.StandardValidators;

/** PutIceberg's properties for batches and commits. {@link InputProperties} has the others. */
public final class PutProperties {
  public static final String SNAPSHOT_PROPERTY = "snapshot-property.";

  /** The values of {@link #OVERWRITE_SCOPE}. */
  public enum OverwriteScope implements Choice {
    @Means("Every row of the table.")
    TABLE,
    @Means(
        "The partitions that the batch has rows for. A partition is the rows that share"
            + " a value such as a day or a region. Days and hours of a timestamp with a zone"
            + " (timestamptz) are in UTC, so to replace a local day choose Filter.")
    PARTITIONS,
    @Means("The rows that match Overwrite Filter.")
    FILTER
  }

  /** The values of {@link #BATCH_BY}. */
  public enum BatchBy implements Choice {
    @Means(
        "Works like Fragments for an overwrite and for FlowFiles from ScanIceberg or"
            + " FetchIcebergSplit, and like Queue for the rest.")
    AUTO,
    @Means(
        "A batch is the FlowFiles that are waiting in the queue for one table, up to"
            + " the Max Batch limits.")
    QUEUE,
    @Means(
        "A batch is all FlowFiles with one fragment.identifier, as SplitRecord and"
            + " ExecuteSQL set it. A FlowFile without fragment attributes is a batch by"
            + " itself.")
    FRAGMENTS
  }

  public static final PropertyDescriptor OVERWRITE_SCOPE =
      choice("overwrite-scope", "Overwrite Scope", OverwriteScope.TABLE)
          .description(
              "Which of the table's rows an overwrite replaces. That includes rows that"
                  + " others write up to the moment when it commits.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.OVERWRITE.name())
          .build();

  public static final PropertyDescriptor OVERWRITE_FILTER =
      expression(
              "overwrite-filter",
              "Overwrite Filter",
              PropertyValues.validator(RowFilter::checkSyntax))
          .description(
              "A SQL condition for the rows to replace, such as order_date = :bizdate, where"
                  + " :bizdate is the value of the dynamic property or attribute of that name. An"
                  + " incoming row that does not match is a bad record.")
          .required(true)
          .dependsOn(OVERWRITE_SCOPE, OverwriteScope.FILTER.name())
          .build();

  static final PropertyDescriptor EMPTY_OVERWRITE =
      choice("empty-overwrite", "Empty Overwrite", EmptyOverwrite.FAIL)
          .description(
              "What to do when an overwrite brings no rows at all, as when a query finds"
                  + " nothing.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.OVERWRITE.name())
          .build();

  public static final PropertyDescriptor UPSERT_STRATEGY =
      choice("upsert-strategy", "Upsert Strategy", UpsertStrategy.AUTO)
          .description(
              "How an upsert or delete removes the old row of a key. It affects speed, and"
                  + " Auto suits most tables. A strategy that could leave two rows with one key in"
                  + " this table is refused.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name(), WriteMode.DELETE.name())
          .build();

  public static final PropertyDescriptor CHANGELOG_ORDER =
      choice("changelog-order", "Changelog Order", ScanOrder.WARN)
          .description(
              "What to do when changes from ScanIceberg or FetchIcebergSplit (with Scan Mode"
                  + " set to Changelog) arrive out of order, which can put older rows in the place"
                  + " of newer. Choose Wait unless the flow drops scans on purpose. With Batch By"
                  + " set to Queue, no scan waits.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor BATCH_BY =
      choice("batch-by", "Batch By", BatchBy.AUTO)
          .description(
              "Which FlowFiles form a batch. A batch is committed in one step, so readers see"
                  + " all of it or none. The three Max Batch limits apply only to batches that work"
                  + " like Queue.")
          .build();

  public static final PropertyDescriptor GROUP_ID =
      groupProperty("group-id", "Group ID", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "Names the load that a FlowFile belongs to, so that all FlowFiles of the load"
                  + " are committed together. Set it with Group Size when the fragment attributes"
                  + " do not count the whole load, as when it is split twice. It must be the same"
                  + " for a whole run and differ between runs, as the ${filename} of a"
                  + " GenerateFlowFile trigger does. It cannot be used with Route Field.")
          .build();

  public static final PropertyDescriptor GROUP_SIZE =
      groupProperty("group-size", "Group Size", PropertyValues.validator(Grouping::size))
          .description(
              "How many FlowFiles have this Group ID. The group is committed when all of them have"
                  + " come. After a process group whose Outbound Policy is Batch Output, use"
                  + " ${batch.output.PORT}, with the name of its output port for PORT.")
          .build();

  public static final PropertyDescriptor BATCH_MAX_FLOWFILES =
      queueLimit(
              "batch-max-flowfiles",
              "Max Batch FlowFiles",
              "10000",
              StandardValidators.POSITIVE_INTEGER_VALIDATOR)
          .description(
              "The most FlowFiles that are taken from the queue into one batch. A group of"
                  + " fragments has no limit.")
          .build();

  public static final PropertyDescriptor BATCH_MAX_SIZE =
      queueLimit(
              "batch-max-size", "Max Batch Size", "512 MB", StandardValidators.DATA_SIZE_VALIDATOR)
          .description(
              "The most content that is taken from the queue into one batch. A larger"
                  + " FlowFile is a batch by itself.")
          .build();

  public static final PropertyDescriptor BATCH_MAX_WAIT =
      queueLimit(
              "batch-max-wait", "Max Batch Wait", "0 sec", StandardValidators.TIME_PERIOD_VALIDATOR)
          .description(
              "How long a FlowFile may wait in the queue for more FlowFiles to join its"
                  + " batch. A longer wait makes fewer commits and larger files, which keeps the"
                  + " table fast to read.")
          .build();

  public static final PropertyDescriptor FRAGMENT_TIMEOUT =
      property("fragment-timeout", "Fragment Timeout", StandardValidators.TIME_PERIOD_VALIDATOR)
          .description(
              "How long an incomplete group of FlowFiles may wait for its next one. Warning"
                  + " bulletins say early on what is missing. After this time the group's rows are"
                  + " discarded, with an error bulletin.")
          .defaultValue("48 hours")
          .required(true)
          .dependsOn(BATCH_BY, BatchBy.AUTO.name(), BatchBy.FRAGMENTS.name())
          .build();

  static final PropertyDescriptor FILE_FORMAT =
      property("file-format", "File Format")
          .description(
              "The format of the data files that are written to the table. If not set, it is"
                  + " the table property write.format.default, or else Parquet.")
          .allowableValues(DataFileFormat.class)
          .build();

  static final PropertyDescriptor MAXIMUM_FILE_SIZE =
      property("maximum-file-size", "Maximum File Size", PropertyValues.validator(Numerals::bytes))
          .description(
              "The size at which a data file is closed and the next begun, in bytes or as a"
                  + " data size such as 256 MB. If not set, it is the table property"
                  + " write.target-file-size-bytes, or else 512 MB.")
          .build();

  static final PropertyDescriptor WRITE_MEMORY =
      property(
              "write-memory",
              "Write Memory",
              StandardValidators.createDataSizeBoundsValidator(1 << 20, Long.MAX_VALUE))
          .description(
              "The heap that one concurrent task may use for open files and sorting. What does not"
                  + " fit goes to temporary files.")
          .defaultValue("128 MB")
          .required(true)
          .build();

  public static final List<PropertyDescriptor> ALL =
      ImmutableList.of(
          TableAddress.CATALOG,
          TableAddress.NAMESPACE,
          TableAddress.TABLE,
          ContentProperties.FORMAT,
          ContentProperties.CSV.separator,
          ContentProperties.CSV.nullText,
          ContentProperties.SKIP_LINES,
          ContentProperties.CHARACTER_SET,
          InputProperties.READER,
          WriteMode.PROPERTY,
          OVERWRITE_SCOPE,
          OVERWRITE_FILTER,
          EMPTY_OVERWRITE,
          InputProperties.KEY_COLUMNS,
          InputProperties.UPDATE_COLUMNS,
          InputProperties.SEQUENCE_COLUMN,
          InputProperties.CHANGE_FORMAT,
          InputProperties.OPERATION_FIELD,
          UPSERT_STRATEGY,
          CHANGELOG_ORDER,
          InputProperties.CREATE_TABLE,
          InputProperties.PARTITION_BY,
          InputProperties.SORT_BY,
          InputProperties.UNMATCHED_FIELD,
          InputProperties.UNMATCHED_COLUMN,
          RouteField.PROPERTY,
          TableAddress.BRANCH,
          InputProperties.MAX_INVALID_RECORDS,
          InputProperties.MAX_INVALID_PERCENT,
          InputProperties.INVALID_WRITER,
          InputProperties.TIME_ZONE,
          InputProperties.DATE_FORMAT,
          InputProperties.TIME_FORMAT,
          InputProperties.TIMESTAMP_FORMAT,
          BATCH_BY,
          GROUP_ID,
          GROUP_SIZE,
          BATCH_MAX_FLOWFILES,
          BATCH_MAX_SIZE,
          BATCH_MAX_WAIT,
          FRAGMENT_TIMEOUT,
          FILE_FORMAT,
          MAXIMUM_FILE_SIZE,
          WRITE_MEMORY);

  /** Summary keys that Iceberg computes, and that readers rely on. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "operation|replace-partitions|changed-partition-count|(added|deleted|removed|total)-"
              + "(records|files-size|.*(data|delete)-files|.*-deletes)");

  private PutProperties() {}

  /** A table property, a snapshot property, or else a value for the overwrite filter to bind. */
  public static PropertyDescriptor dynamic(String name) {
    if (name.startsWith(InputProperties.TABLE_PROPERTY)
        && !name.equals(InputProperties.TABLE_PROPERTY)) {
      return InputProperties.tableProperty(name);
    }
    boolean forSnapshot = name.startsWith(SNAPSHOT_PROPERTY);
    return expression(
            name,
            name,
            StandardValidators.NON_BLANK_VALIDATOR,
            (subject, input, context) -> {
              String problem = forSnapshot ? summaryKeyProblem(name) : bindingProblem(name);
              return new ValidationResult.Builder()
                  .subject(subject)
                  .valid(problem == null)
                  .explanation(problem)
                  .build();
            })
        .description(
            forSnapshot
                ? "Stored with each snapshot (table version) that is written, in its summary."
                : "The value of :" + name + " in Overwrite Filter.")
        .dynamic(true)
        .build();
  }

  private static @Nullable String summaryKeyProblem(String name) {
    String key = name.substring(SNAPSHOT_PROPERTY.length());
    return key.isEmpty() || key.startsWith(BatchSummary.PREFIX) || RESERVED.matcher(key).matches()
        ? "the summary key \""
            + key
            + "\" is not free for use: it is empty, or reserved for Iceberg or this"
            + " processor. Choose another name after snapshot-property."
        : null;
  }

  private static @Nullable String bindingProblem(String name) {
    return name.matches("(?U)[\\w.]+")
        ? null
        : "a dynamic property is snapshot-property.NAME, table-property.NAME, or a plain"
            + " name that Overwrite Filter uses as :name.";
  }

  private static PropertyDescriptor.Builder groupProperty(
      String name, String displayName, Validator validator) {
    return expression(name, displayName, validator)
        .dependsOn(BATCH_BY, BatchBy.AUTO.name(), BatchBy.FRAGMENTS.name());
  }

  private static PropertyDescriptor.Builder queueLimit(
      String name, String displayName, String defaultValue, Validator validator) {
    return property(name, displayName, validator)
        .defaultValue(defaultValue)
        .required(true)
        .dependsOn(BATCH_BY, BatchBy.AUTO.name(), BatchBy.QUEUE.name());
  }
}
