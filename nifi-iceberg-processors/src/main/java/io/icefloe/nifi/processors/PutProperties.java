package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.commit.Marker;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.write.overwrite.EmptyOverwrite;
import io.icefloe.nifi.write.upsert.Strategy;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.util.StandardValidators;

/** PutIceberg's properties for batches and commits. {@link PutInput} has those for its records. */
final class PutProperties {
  static final String SNAPSHOT_PROPERTY = "snapshot-property.";

  /** The values of {@link #OVERWRITE_SCOPE}. */
  enum OverwriteScope implements Choice {
    @Means("Every row of the table.")
    TABLE,
    @Means(
        "The partitions that the batch has rows for. Time partitions of a timestamptz column are"
            + " in UTC, so to replace a local day choose Filter.")
    PARTITIONS,
    @Means("The rows that match Overwrite Filter.")
    FILTER
  }

  /** The values of {@link #BATCH_BY}. */
  enum BatchBy implements Choice {
    @Means("Fragments for an overwrite and for the output of a scan; otherwise Queue.")
    AUTO,
    @Means("A batch is the FlowFiles that are waiting for one table.")
    QUEUE,
    @Means(
        "A batch is all FlowFiles with one fragment.identifier. A FlowFile without fragment"
            + " attributes is a batch by itself.")
    FRAGMENTS
  }

  static final PropertyDescriptor OVERWRITE_SCOPE =
      choice("overwrite-scope", "Overwrite Scope", OverwriteScope.class)
          .description("Which rows a batch replaces, of those that are there when it commits.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.OVERWRITE.name())
          .build();

  static final PropertyDescriptor OVERWRITE_FILTER =
      named("overwrite-filter", "Overwrite Filter")
          .description(
              "A SQL condition for the rows to replace, such as order_date = :bizdate, where"
                  + " :bizdate is the value of the dynamic property or attribute of that name. An"
                  + " incoming row that does not match is a bad record.")
          .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(RowFilter::checkSyntax))
          .required(true)
          .dependsOn(OVERWRITE_SCOPE, OverwriteScope.FILTER.name())
          .build();

  static final PropertyDescriptor EMPTY_OVERWRITE =
      choice("empty-overwrite", "Empty Overwrite", EmptyOverwrite.class)
          .description("What to do when a whole batch has no rows.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.OVERWRITE.name())
          .build();

  static final PropertyDescriptor UPSERT_STRATEGY =
      choice("upsert-strategy", "Upsert Strategy", Strategy.class)
          .description(
              "How the old row of a key is taken out. A strategy that could leave a key with two"
                  + " rows in this table is refused.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  static final PropertyDescriptor BATCH_BY =
      choice("batch-by", "Batch By", BatchBy.class)
          .description("Which FlowFiles are committed together, as one snapshot.")
          .build();

  static final PropertyDescriptor BATCH_MAX_FLOWFILES =
      queueLimit("batch-max-flowfiles", "Max Batch FlowFiles", "10000")
          .description("The most FlowFiles in a batch taken from the queue.")
          .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
          .build();

  static final PropertyDescriptor BATCH_MAX_SIZE =
      queueLimit("batch-max-size", "Max Batch Size", "512 MB")
          .description(
              "The most content in a batch taken from the queue. A larger FlowFile is a batch by"
                  + " itself.")
          .addValidator(StandardValidators.DATA_SIZE_VALIDATOR)
          .build();

  static final PropertyDescriptor BATCH_MAX_WAIT =
      queueLimit("batch-max-wait", "Max Batch Wait", "0 sec")
          .description(
              "How long a FlowFile may wait in the queue for its batch to fill. A longer wait"
                  + " makes fewer snapshots and larger files.")
          .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR)
          .build();

  static final PropertyDescriptor FRAGMENT_TIMEOUT =
      named("fragment-timeout", "Fragment Timeout")
          .description(
              "How long an incomplete group may wait for its next fragment. Warnings list the"
                  + " missing indexes early on; at the end it is discarded with an error bulletin.")
          .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR)
          .defaultValue("48 hours")
          .required(true)
          .dependsOn(BATCH_BY, BatchBy.AUTO.name(), BatchBy.FRAGMENTS.name())
          .build();

  static final PropertyDescriptor FILE_FORMAT =
      named("file-format", "File Format")
          .description("The format of new files. Unset: the table's write.format.default.")
          .allowableValues("PARQUET", "ORC", "AVRO")
          .build();

  static final PropertyDescriptor MAXIMUM_FILE_SIZE =
      named("maximum-file-size", "Maximum File Size")
          .description(
              "The size at which a data file is closed and the next begun, in bytes or as a data"
                  + " size such as 256 MB. Unset: the table's write.target-file-size-bytes.")
          .addValidator(Settings.validator(PutProperties::bytes))
          .build();

  static final PropertyDescriptor WRITE_MEMORY =
      named("write-memory", "Write Memory")
          .description(
              "The heap that one concurrent task may use for open files and sorting. What does not"
                  + " fit goes to temporary files.")
          .addValidator(StandardValidators.createDataSizeBoundsValidator(1 << 20, Long.MAX_VALUE))
          .defaultValue("128 MB")
          .required(true)
          .build();

  static final List<PropertyDescriptor> ALL =
      ImmutableList.<PropertyDescriptor>builder()
          .add(TableAddress.CATALOG, TableAddress.NAMESPACE, TableAddress.TABLE, PutInput.READER)
          .add(WriteMode.PROPERTY, OVERWRITE_SCOPE, OVERWRITE_FILTER, EMPTY_OVERWRITE)
          .addAll(PutInput.UPSERT_PROPERTIES)
          .add(UPSERT_STRATEGY)
          .addAll(PutInput.OTHER_PROPERTIES)
          .add(BATCH_BY, BATCH_MAX_FLOWFILES, BATCH_MAX_SIZE, BATCH_MAX_WAIT, FRAGMENT_TIMEOUT)
          .add(FILE_FORMAT, MAXIMUM_FILE_SIZE, WRITE_MEMORY)
          .build();

  /** Summary keys that Iceberg computes, and that readers rely on. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "operation|replace-partitions|changed-partition-count|(added|deleted|removed|total)-"
              + "(records|files-size|.*(data|delete)-files|.*-deletes)");

  private PutProperties() {}

  /** A snapshot property, or else a value for the overwrite filter to bind. */
  static PropertyDescriptor dynamic(String name) {
    boolean forSnapshot = name.startsWith(SNAPSHOT_PROPERTY);
    return new PropertyDescriptor.Builder()
        .name(name)
        .description(
            forSnapshot
                ? "Added to the summary of each snapshot."
                : "The value of :" + name + " in Overwrite Filter.")
        .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
        .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
        .addValidator(
            (subject, input, context) -> {
              String problem = forSnapshot ? summaryKeyProblem(name) : bindingProblem(name);
              return new ValidationResult.Builder()
                  .subject(subject)
                  .valid(problem == null)
                  .explanation(problem)
                  .build();
            })
        .dynamic(true)
        .build();
  }

  static long bytes(String text) {
    String size = text.trim().toUpperCase(Locale.ROOT);
    Long bytes =
        DataUnit.DATA_SIZE_PATTERN.matcher(size).matches()
            ? Long.valueOf(DataUnit.parseDataSize(size, DataUnit.B).longValue())
            : Longs.tryParse(size);
    if (bytes == null || bytes <= 0) {
      throw Fault.permanent("give a positive number of bytes, or a data size such as 256 MB.");
    }
    return bytes;
  }

  private static @Nullable String summaryKeyProblem(String name) {
    String key = name.substring(SNAPSHOT_PROPERTY.length());
    return key.isEmpty() || key.startsWith(Marker.PREFIX) || RESERVED.matcher(key).matches()
        ? "the summary key \"" + key + "\" is not free for use. Choose another."
        : null;
  }

  private static @Nullable String bindingProblem(String name) {
    return name.matches("(?U)[\\w.]+")
        ? null
        : "a dynamic property is snapshot-property.NAME, table-property.NAME, or a plain name for"
            + " Overwrite Filter to bind.";
  }

  private static PropertyDescriptor.Builder named(String name, String displayName) {
    return new PropertyDescriptor.Builder().name(name).displayName(displayName);
  }

  private static <E extends Enum<E> & Choice> PropertyDescriptor.Builder choice(
      String name, String displayName, Class<E> values) {
    return named(name, displayName)
        .allowableValues(values)
        .defaultValue(values.getEnumConstants()[0].name())
        .required(true);
  }

  private static PropertyDescriptor.Builder queueLimit(
      String name, String displayName, String defaultValue) {
    return named(name, displayName)
        .defaultValue(defaultValue)
        .required(true)
        .dependsOn(BATCH_BY, BatchBy.AUTO.name(), BatchBy.QUEUE.name());
  }
}
