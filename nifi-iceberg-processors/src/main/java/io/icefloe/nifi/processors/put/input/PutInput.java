package io.icefloe.nifi.processors.put.input;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.change.ChangeConverter;
import io.icefloe.nifi.convert.in.change.ChangeDecoder;
import io.icefloe.nifi.convert.in.change.ChangeFormat;
import io.icefloe.nifi.convert.in.change.RawChangeSink;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.convert.in.source.JdbcTimes;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedColumn;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedField;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.write.inference.SchemaInference;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/**
 * Turns a FlowFile into rows for PutIceberg. It is thread-safe, and all tasks share one instance
 * from a start of the processor to its stop.
 */
public final class PutInput {
  private final ProcessContext context;
  private final PutSettings settings;
  private final ComponentLog log;
  private final ContentSources sources;
  private final boolean upsert;
  private final boolean deletes;
  private final ChangeFormat format;
  private final String operationField;
  private final UnmatchedField unmatchedField;
  private final UnmatchedColumn unmatchedColumn;
  private final TimeConverters textTimes;
  private final TimeConverters utcTimes;

  private final @Nullable RecordSetWriterFactory invalidWriter;
  private final Cache<List<Object>, ChangeConverter> converters =
      CacheBuilder.newBuilder().maximumSize(1000).expireAfterAccess(1, TimeUnit.HOURS).build();

  public PutInput(ProcessContext context, PutSettings settings, ComponentLog log) {
    this.context = context;
    this.settings = settings;
    this.log = log;
    sources = new ContentSources(context, log);
    upsert = settings.mode() == WriteMode.UPSERT;
    deletes = settings.mode() == WriteMode.DELETE;
    format =
        upsert
            ? PropertyValues.choice(context, InputProperties.CHANGE_FORMAT, ChangeFormat.class)
            : ChangeFormat.NONE;
    operationField =
        PropertyValues.evaluate(context, InputProperties.OPERATION_FIELD, ImmutableMap.of());
    unmatchedField =
        deletes
            ? UnmatchedField.IGNORE
            : PropertyValues.choice(context, InputProperties.UNMATCHED_FIELD, UnmatchedField.class);
    if (deletes || settings.isPartial()) {
      unmatchedColumn = UnmatchedColumn.IGNORE_UNMATCHED_COLUMN;
    } else if (context.getProperty(InputProperties.UNMATCHED_COLUMN).isSet()) {
      unmatchedColumn =
          PropertyValues.choice(context, InputProperties.UNMATCHED_COLUMN, UnmatchedColumn.class);
    } else {
      unmatchedColumn =
          upsert ? UnmatchedColumn.FAIL_UNMATCHED_COLUMN : UnmatchedColumn.IGNORE_UNMATCHED_COLUMN;
    }
    textTimes =
        new TimeConverters(
            PropertyValues.zone(context, InputProperties.TIME_ZONE),
            ZoneId.systemDefault(),
            TimeFormat.of(context.getProperty(InputProperties.DATE_FORMAT).getValue()),
            TimeFormat.of(context.getProperty(InputProperties.TIME_FORMAT).getValue()),
            TimeFormat.of(context.getProperty(InputProperties.TIMESTAMP_FORMAT).getValue()));
    utcTimes = textTimes.withReaderZone(ZoneOffset.UTC);
    invalidWriter =
        context
            .getProperty(InputProperties.INVALID_WRITER)
            .asControllerService(RecordSetWriterFactory.class);
  }

  /**
   * Passes the FlowFile's changes to the sink. A record that cannot be converted, or that the sink
   * rejects, is set aside as invalid.
   *
   * @throws Fault if the content is unreadable, or has more bad records than the count allows
   */
  public Reading read(ProcessSession session, FlowFile flowFile, Table table, ChangeSink sink) {
    return read(session, flowFile, table, sink, false, unmatchedColumn);
  }

  /**
   * As {@link #read}, for a FlowFile that is committed. The table may have gained columns since.
   */
  public Reading readReplay(
      ProcessSession session, FlowFile flowFile, Table table, ChangeSink sink) {
    return read(session, flowFile, table, sink, false, UnmatchedColumn.IGNORE_UNMATCHED_COLUMN);
  }

  public boolean refusesAbsentColumns() {
    return unmatchedColumn == UnmatchedColumn.FAIL_UNMATCHED_COLUMN;
  }

  boolean evolves() {
    return unmatchedField == UnmatchedField.EVOLVE;
  }

  public boolean readsParquet() {
    return sources.isParquet();
  }

  /**
   * Whether Evolve may wait until {@link #readIfItFits} has met a record that does not fit. For CSV
   * and JSON that saves a whole pass in the usual case, where the table needs no change. A change
   * event may declare a column that it has no value for, which no conversion would notice.
   */
  public boolean mayEvolveLate() {
    return evolves() && sources.isText() && !format.isEnvelope(operationField);
  }

  /**
   * As {@link #read}, for a table that has not been evolved for this FlowFile. Returns null at the
   * first record that does not fit, for whatever reason. The sink may then have some of the rows.
   */
  public @Nullable Reading readIfItFits(
      ProcessSession session, FlowFile flowFile, Table table, ChangeSink sink) {
    try {
      return read(session, flowFile, table, sink, true, unmatchedColumn);
    } catch (BadRecord misfit) {
      return null;
    } catch (Fault fault) {
      if (fault.isTemporary()) {
        throw fault;
      }
      return null;
    }
  }

  private Reading read(
      ProcessSession session,
      FlowFile flowFile,
      Table table,
      ChangeSink unlimited,
      boolean mustFit,
      UnmatchedColumn ifAbsent) {
    Schema schema = table.schema();
    StructType struct = schema.asStruct();
    RowKey key = settings.mode().isByKey() ? settings.key(schema, flowFile.getAttributes()) : null;
    ChangeSink sink = new SizeLimits(unlimited, struct, key);
    Set<Integer> erasable = upsert ? erasable(table, schema) : ImmutableSet.of();
    InvalidRecords invalid = new InvalidRecords(session, flowFile, invalidWriter, log);
    long records = 0;
    try {
      try (RecordSource source =
          source(session, flowFile, struct, names -> standsForAll(names, struct, erasable))) {
        ConversionRules usual =
            rules(table.name(), ifAbsent, erasable, flowFile.getAttributes(), source);
        ConversionRules rules = mustFit ? usual.withoutRounding() : usual;
        RawChangeSink changes = converter(table.name(), struct, key, rules).into(sink);
        ChangeDecoder decoder =
            deletes
                ? ChangeFormat.deletes(source.schema(), struct, times(source))
                : format.decoder(operationField, source.schema(), struct, times(source));
        RawRecord first = source.next();
        if (first == null) {
          source.checkLoneHeader(struct);
        }
        for (RawRecord record = first; record != null; record = source.next()) {
          try {
            source.check();
            records += decoder.decode(record, changes) ? 1 : 0;
          } catch (BadRecord bad) {
            if (mustFit) {
              throw bad;
            }
            OriginalRecord original = source.original();
            invalid.count(source.number(), original, bad);
            settings.invalidLimit().checkSoFar(invalid.counts(records));
            invalid.write(record, source.number(), original, bad);
          }
          if (key == null) {
            records += source.passRows(struct, rules, sink);
          }
        }
      }
      return new Reading(invalid.counts(records), invalid.finish());
    } catch (RuntimeException | Error e) {
      invalid.discard(e);
      throw e;
    }
  }

  /**
   * Whether a FlowFile can be judged by its first JSON record's names. It cannot if they would fail
   * it, or if some column is to be reported as unmatched only when no record at all has its field.
   */
  private boolean standsForAll(
      RawSchema names, StructType table, Set<Integer> expectedInEachRecord) {
    return saysItsChange(names)
        && (format.isEnvelope(operationField)
            || names.names().stream().anyMatch(name -> RawSchema.column(table, name) != null))
        && (unmatchedColumn == UnmatchedColumn.IGNORE_UNMATCHED_COLUMN
            || !hasOthers(table, expectedInEachRecord));
  }

  private boolean saysItsChange(RawSchema names) {
    return format != ChangeFormat.FIELD || names.indexOf(operationField) >= 0;
  }

  private static boolean hasOthers(Type type, Set<Integer> ids) {
    return type.isNestedType()
        && type.asNestedType().fields().stream()
            .anyMatch(
                field ->
                    (type.isStructType() && !ids.contains(field.fieldId()))
                        || hasOthers(field.type(), ids));
  }

  /** Reads the FlowFile for the columns that it needs, beside those of {@code table}. */
  SchemaInference inferSchema(ProcessSession session, FlowFile flowFile, StructType table) {
    // Even with no Change Format, a changelog's fields must not become columns of a replica.
    Set<String> notColumns =
        upsert && format == ChangeFormat.NONE
            ? ChangeFormat.FIELD.consumed(InputProperties.OPERATION_FIELD.getDefaultValue())
            : format.consumed(operationField);
    try (RecordSource source = source(session, flowFile, table, this::saysItsChange)) {
      TimeConverters times = times(source);
      ChangeDecoder decoder =
          format.decoder(
              operationField,
              keyAndSequence(flowFile.getAttributes()),
              source.schema(),
              table,
              times);
      return new SchemaInference(
          source, decoder, format.isEnvelope(operationField), notColumns, table, times);
    }
  }

  /** The names in Key Columns and Sequence Column, which a table yet to be made must have. */
  private Set<String> keyAndSequence(Map<String, String> attributes) {
    if (!upsert) {
      return ImmutableSet.of();
    }
    String names =
        Joiner.on(',')
            .skipNulls()
            .join(
                PropertyValues.optional(context, InputProperties.KEY_COLUMNS, attributes),
                PropertyValues.optional(context, InputProperties.SEQUENCE_COLUMN, attributes));
    return ImmutableSet.copyOf(Splitter.on(',').trimResults().omitEmptyStrings().split(names));
  }

  private RecordSource source(
      ProcessSession session, FlowFile flowFile, StructType table, Predicate<RawSchema> enough) {
    RecordSource source = sources.open(session, flowFile, table, enough);
    return JdbcTimes.restore(source, flowFile.getAttributes(), table, textTimes.zone());
  }

  private TimeConverters times(RecordSource source) {
    return source.countsInUtc() ? utcTimes : textTimes;
  }

  private ConversionRules rules(
      String table,
      UnmatchedColumn ifAbsent,
      Set<Integer> erasable,
      Map<String, String> attributes,
      RecordSource source) {
    // A schema inferred from JSON has the fields of all records together. Each record is therefore
    // checked for missing fields, which an upsert would write as null over the stored values.
    boolean sparse = source.syntax() == ContentSyntax.JSON && source.schema().types() == null;
    // A scan's built-in JSON has a variant's own value, where a Record Writer has its text.
    boolean variantsAsText =
        attributes.containsKey(Attributes.SCAN_ID)
            && !ContentFormat.JSON.mimeType().equals(attributes.get("mime.type"));
    return new ConversionRules(
            unmatchedField, ifAbsent, times(source), text -> log.warn("{}: {}", table, text))
        .expectingInEachRecord(sparse ? erasable : ImmutableSet.of())
        .forContent(source.syntax(), variantsAsText)
        .partial(settings.isPartial());
  }

  private ChangeConverter converter(
      String table, StructType struct, @Nullable RowKey key, ConversionRules rules) {
    List<Object> identity =
        Arrays.asList(
            table,
            struct,
            rules,
            key == null ? null : Arrays.asList(key.columns(), key.sequence()));
    return converters
        .asMap()
        .computeIfAbsent(
            identity,
            unused -> new ChangeConverter(struct, key, format.consumed(operationField), rules));
  }

  /**
   * The ids of the columns whose stored values an upsert would erase if a record lacked their
   * fields. Columns that this FlowFile may just have added are left out: they hold no values yet,
   * and its older records cannot be expected to have them. A list or map is replaced whole, so the
   * fields inside one are left out too.
   */
  private Set<Integer> erasable(Table table, Schema schema) {
    Set<Integer> ids = new HashSet<>();
    addThroughStructs(schema.asStruct(), ids);

    Snapshot last = table.currentSnapshot();
    if (last == null) {
      boolean creates = context.getProperty(InputProperties.CREATE_TABLE).asBoolean();
      return creates || evolves() ? ImmutableSet.of() : ids;
    }
    Schema written = last.schemaId() == null ? null : table.schemas().get(last.schemaId());
    if (evolves() && written != null) {
      ids.removeIf(id -> written.findField(id) == null);
    }
    return ids;
  }

  private static void addThroughStructs(StructType struct, Set<Integer> ids) {
    for (NestedField column : struct.fields()) {
      ids.add(column.fieldId());
      if (column.type().isStructType()) {
        addThroughStructs(column.type().asStructType(), ids);
      }
    }
  }

  /** The result of reading one FlowFile. */
  public static final class Reading {
    public static final Reading NONE = new Reading(new RecordCounts(0, 0, null), null);

    public final RecordCounts counts;

    /** The bad records, in a new FlowFile that the caller transfers or removes. */
    public final @Nullable FlowFile invalidRecords;

    private Reading(RecordCounts counts, @Nullable FlowFile invalidRecords) {
      this.counts = counts;
      this.invalidRecords = invalidRecords;
    }
  }
}
