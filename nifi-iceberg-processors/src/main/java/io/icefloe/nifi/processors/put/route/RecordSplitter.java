package io.icefloe.nifi.processors.put.route;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.route.RoutePath;
import io.icefloe.nifi.convert.in.route.SpooledRecords;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.input.InvalidRecords;
import io.icefloe.nifi.processors.put.input.UnroutedInput;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.spill.Spool;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/**
 * Reads a FlowFile once, and deals its records out to a {@link RoutePart} for each table.
 * Thread-safe.
 */
public final class RecordSplitter {
  /** Each table costs a commit, so more than this is nearly always a wrong Route Field. */
  private static final int MOST_TABLES = 1000;

  private static final int VALUES_REMEMBERED = 10_000;

  private static final List<PropertyDescriptor> NAMING_COLUMNS =
      ImmutableList.of(
          InputProperties.KEY_COLUMNS,
          InputProperties.SEQUENCE_COLUMN,
          InputProperties.PARTITION_BY,
          InputProperties.SORT_BY,
          PutProperties.OVERWRITE_FILTER);

  private final ProcessContext context;
  private final PutSettings settings;
  private final UnroutedInput input;
  private final RoutePath path;
  private final Pattern asWord;
  private final @Nullable RoutePath unstored;
  private final Set<TableIdentifier> validNames =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .maximumSize(VALUES_REMEMBERED)
              .<TableIdentifier, Boolean>build()
              .asMap());

  public RecordSplitter(ProcessContext context, PutSettings settings, ComponentLog log) {
    this.context = context;
    this.settings = settings;
    this.input = new UnroutedInput(context, log);
    String field = context.getProperty(RouteField.PROPERTY).getValue().trim();
    this.path = new RoutePath(field, input.readsEvents());
    this.asWord = Pattern.compile("(?iU)(?<![\\w.:])" + Pattern.quote(field) + "(?!\\w)");
    this.unstored = input.isReadByDecoder(field) ? null : path;
  }

  /** The parts of one FlowFile. */
  public static final class Parts {
    public final List<RoutePart> parts;

    /** How many records the FlowFile has, good and bad. */
    public final long records;

    /**
     * The counts of the records that belong to no table, and a FlowFile of them if there are any.
     */
    public final RecordCounts unrouted;

    public final @Nullable FlowFile invalidRecords;

    /** How many field names the parts hold in memory. */
    public final int names;

    private Parts(Deal deal, InvalidRecords invalid) {
      this.parts = ImmutableList.copyOf(deal.parts.values());
      this.records = deal.records;
      this.names = deal.names.get();
      this.unrouted = invalid.counts(0);
      this.invalidRecords = invalid.finish();
    }
  }

  /**
   * Splits a FlowFile. A record whose value makes no table's name is set aside as invalid.
   *
   * @throws Fault if the content is unreadable, or has too many tables or bad records
   */
  public Parts split(ProcessSession session, FlowFile flowFile, Spool spool) {
    InvalidRecords invalid = input.invalidRecords(session, flowFile);
    try {
      Deal deal;
      try (RecordSource source = input.open(session, flowFile)) {
        deal = new Deal(flowFile, source, spool);
        for (RawRecord record = source.next(); record != null; record = source.next()) {
          try {
            deal.records++;
            source.check();
            deal.add(record);
          } catch (BadRecord bad) {
            OriginalRecord original = source.original();
            invalid.count(source.number(), original, bad);
            settings.invalidLimit().checkSoFar(invalid.counts(0));
            invalid.write(record, source.number(), original, bad);
          }
        }
        refuseLoneHeader(source);
      }
      return new Parts(deal, invalid);
    } catch (RuntimeException | Error e) {
      invalid.discard(e);
      throw e;
    }
  }

  /** A single line without the field is a row that lacks its header, and must not pass as empty. */
  private void refuseLoneHeader(RecordSource source) {
    RawSchema header = source.schema().rawSchema();
    if (source.number() == 0
        && source.schema().origin() == SourceSchema.Origin.TEXT
        && !header.names().isEmpty()
        && !path.canBeIn(header)) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          "the only line has no cell named "
              + path
              + ". Put a header with the Route Field above the rows.");
    }
  }

  /**
   * Catalogs differ in the names that they allow. Ours refuse one when they load it or begin to
   * create it.
   */
  private void requireValid(TableIdentifier name) {
    if (!validNames.contains(name)) {
      Catalog catalog = TableAddress.catalog(context);
      if (!catalog.tableExists(name)) {
        catalog.buildTable(name, new Schema());
      }
      validNames.add(name);
    }
  }

  /** Throws if a name is wrong whatever the value, for which no record is to blame. */
  private void requireOtherNamesValid(Map<String, String> attributes) {
    Function<PropertyDescriptor, String> name =
        property ->
            RouteTarget.usesRoute(context.getProperties().get(property))
                ? "any"
                : PropertyValues.required(context, property, attributes);
    if (!RouteTarget.usesRoute(context.getProperties().get(TableAddress.BRANCH))) {
      TableAddress.branch(context, attributes);
    }
    requireValid(
        TableAddress.identifier(
            name.apply(TableAddress.NAMESPACE), name.apply(TableAddress.TABLE)));
  }

  /** The splitting of one FlowFile. */
  private final class Deal {
    final Map<RouteTarget, RoutePart> parts = new LinkedHashMap<>();
    final AtomicInteger names = new AtomicInteger();
    long records;
    private final Map<String, RoutePart> byValue = new HashMap<>();
    private final Map<String, BadRecord> badValues = new HashMap<>();
    private final Map<String, RoutePart> byTable = new HashMap<>();
    private final FlowFile flowFile;
    private final RecordSource source;
    private final Spool spool;

    Deal(FlowFile flowFile, RecordSource source, Spool spool) {
      this.flowFile = flowFile;
      this.source = source;
      this.spool = spool;
    }

    void add(RawRecord record) {
      String value = path.valueIn(record);
      if (value != null) {
        // An event that changes nothing must not bring in a table, which may be missing.
        if (byValue.containsKey(value) || !surelyChangesNothing(record)) {
          partFor(value).add(record, source);
        }
      } else if (!input.changesNothing(record, source)) {
        record.rawSchema().requireSeparated();
        throw new BadRecord(
            path.toString(), "the Route Field has no value, so the record has no table");
      }
    }

    private boolean surelyChangesNothing(RawRecord record) {
      try {
        return input.changesNothing(record, source);
      } catch (BadRecord judgedByItsTable) {
        return false;
      }
    }

    private RoutePart partFor(String value) {
      if (byValue.size() + badValues.size() > VALUES_REMEMBERED) {
        byValue.clear();
        badValues.clear();
      }
      BadRecord known = badValues.get(value);
      if (known != null) {
        throw known;
      }
      return byValue.computeIfAbsent(
          value, unused -> parts.computeIfAbsent(target(value), target -> newPart(value, target)));
    }

    private RouteTarget target(String value) {
      try {
        RouteTarget target = new RouteTarget(context, RoutePart.attributes(flowFile, value));
        requireValid(target.name());
        return target;
      } catch (Fault | IllegalArgumentException e) {
        if (e instanceof Fault && ((Fault) e).code() != ErrorCode.BAD_SETTING) {
          throw e;
        }
        requireOtherNamesValid(flowFile.getAttributes());
        BadRecord bad =
            RawValues.reject(value, "makes no valid table name (" + Fault.describe(e) + ")")
                .within(path.toString());
        badValues.put(value, bad);
        throw bad;
      }
    }

    private RoutePart newPart(String value, RouteTarget target) {
      if (parts.size() == MOST_TABLES) {
        throw Fault.permanent(
            ErrorCode.TOO_LARGE,
            String.format(
                Locale.ROOT,
                "the records go to more than %,d tables. Check Route Field, or split the FlowFile.",
                MOST_TABLES));
      }
      RoutePart part =
          new RoutePart(
              flowFile,
              value,
              target,
              new SpooledRecords(spool, source, names),
              unstored,
              isNeededByNewTable(value));
      RoutePart other = byTable.putIfAbsent(target.labelInAnyCase(), part);
      if (other != null && settings.mode() != WriteMode.APPEND) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "the Route Field's values %s and %s may lead to one table, under two spellings or with two keys or filters, so that one's commit could undo the other's. Give both the same Table Name, as ${iceberg.route:toLower()} does, and the same key or filter.",
                RawValues.show(other.getAttribute(Attributes.ROUTE)), RawValues.show(value)));
      }
      return part;
    }

    /** Whether a setting names the field, so that a new table must have it as a column. */
    private boolean isNeededByNewTable(String value) {
      Map<String, String> attributes = RoutePart.attributes(flowFile, value);
      return NAMING_COLUMNS.stream()
          // A filter that is hidden has no effect.
          .filter(
              property ->
                  settings.mode() == WriteMode.OVERWRITE
                      || !property.equals(PutProperties.OVERWRITE_FILTER))
          .anyMatch(
              property ->
                  context.getProperty(property).isSet()
                      && asWord
                          .matcher(PropertyValues.evaluate(context, property, attributes))
                          .find());
    }
  }
}
