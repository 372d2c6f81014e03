package io.icefloe.nifi.write.inference;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.change.ChangeDecoder;
import io.icefloe.nifi.convert.in.change.RawChangeSink;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Infers the columns that one FlowFile's rows need, before any row is written. */
public final class SchemaInference {
  private final InferredField root;
  private final Set<String> notColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final @Nullable StructType exact;
  private final Map<String, String> columnByAliasedField = new HashMap<>();
  private final boolean typed;
  private @Nullable BadRecord firstBad;
  private boolean sawRow;
  private long records;
  private long wellFormed;

  /**
   * Reads the source to its end, unless its schema already gives every type.
   *
   * @param envelopes whether the records are change events that contain the rows, so that the
   *     source's schema does not describe the rows
   * @param notColumns fields that describe a change, and must not become columns
   * @param table the existing columns, which are none for a new table
   */
  public SchemaInference(
      RecordSource source,
      ChangeDecoder decoder,
      boolean envelopes,
      Set<String> notColumns,
      StructType table,
      TimeConverters times) {
    SourceSchema schema = source.schema();
    SourceSchema.Origin origin = schema.origin();
    this.root =
        new InferredField(
            table,
            times,
            origin == SourceSchema.Origin.TEXT,
            source.syntax() == ContentSyntax.XML,
            0);
    this.typed = schema.types() != null;
    this.notColumns.addAll(notColumns);
    this.exact = origin == SourceSchema.Origin.ICEBERG && !envelopes ? schema.types() : null;
    if (!envelopes) {
      if (schema.types() != null) {
        root.declare(schema.types());
      }
      root.expect(schema.rawSchema());
      noteAliases(schema.rawSchema(), table);
    }
    if (envelopes || (origin != SourceSchema.Origin.EMBEDDED && exact == null)) {
      read(source, decoder);
    }
    if (records == 0) {
      source.checkLoneHeader(table);
    }
    if (root.fields().keySet().stream().allMatch(name -> RawSchema.column(table, name) == null)) {
      new RawSchema(root.fields().keySet()).requireSeparated();
    }
  }

  /**
   * Whether the FlowFile has neither rows nor a typed schema. Field names alone, as in a CSV
   * header, are not enough to create a table.
   */
  public boolean isEmpty() {
    return (!typed || fields().isEmpty()) && !sawRow && firstBad == null;
  }

  Map<String, InferredField> fields() {
    Map<String, InferredField> fields = new LinkedHashMap<>();
    root.fields()
        .forEach(
            (name, inferred) -> {
              // A nameless field without values is only a separator at the end of each line.
              if (!notColumns.contains(name) && (!name.isEmpty() || inferred.isKnown())) {
                fields.put(columnByAliasedField.getOrDefault(name, name), inferred);
              }
            });
    return fields;
  }

  /** The columns of a new table, with placeholder field ids. */
  StructType columns() {
    if (fields().isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          "the table cannot be created, as no record has a field"
              + (firstBad == null ? "." : " that can be used (" + firstBad.getMessage() + ")."));
    }
    // If most rows do not fit the header, that line is probably a title. A table created from it
    // would have the wrong columns, and would outlast this FlowFile's failure.
    if (!typed && firstBad != null && wellFormed < records - wellFormed) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          "the table cannot be created, as most rows are malformed: "
              + firstBad.getMessage()
              + ".");
    }
    return StructType.of(
        exact == null
            ? InferredField.columns(fields())
            : exact.fields().stream()
                .filter(f -> !notColumns.contains(f.name()))
                .collect(toList()));
  }

  /** A field that has a column under one of its aliases needs no new one. */
  private void noteAliases(RawSchema rawSchema, StructType table) {
    for (String name : rawSchema.names()) {
      NestedField column = rawSchema.columnOf(table, name);
      if (column != null && RawSchema.column(table, name) == null) {
        columnByAliasedField.put(name, column.name());
      }
    }
  }

  private void read(RecordSource source, ChangeDecoder decoder) {
    RawChangeSink observer =
        new RawChangeSink() {
          private @Nullable StructType declared;

          @Override
          public void put(RawRecord row, @Nullable RawRecord before, @Nullable Long ordinal) {
            observe(row);
          }

          @Override
          public void delete(RawRecord row, @Nullable Long ordinal) {
            observe(row);
          }

          private void observe(RawRecord row) {
            sawRow = true;
            if (declared != null) {
              // Register all the row's fields first to keep their order, since the declared types
              // may cover only some of them.
              root.expect(row.rawSchema());
              root.declare(declared);
              declared = null;
            }
            root.observe(row);
          }

          @Override
          public void declare(StructType row) {
            declared = row;
          }
        };
    for (RawRecord record = source.next(); record != null; record = source.next()) {
      try {
        records++;
        source.check();
        wellFormed++;
        decoder.decode(record, observer);
      } catch (BadRecord bad) {
        // A bad record must not influence the columns. It is reported later, when the rows are read
        // for writing.
        firstBad = firstBad == null ? bad : firstBad;
      }
    }
  }
}
