package io.icefloe.nifi.convert.in.change;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/**
 * Takes the row out of an event that Debezium's {@code ExtractNewRecordState} has unwrapped. Such
 * an event is its row, with some of the envelope's fields added under names that begin with two
 * underscores. Those need no column, but fill one that the table has.
 */
final class UnwrappedRows {
  static final String OPERATION = "__op";
  static final String DELETED = "__deleted";

  /**
   * Matches only the envelope's known field names. The prefix alone is not enough, because a source
   * table may have a column of its own such as __v.
   */
  private static final Pattern ADDED =
      Pattern.compile(
          "__(?:op|deleted|ts_[mun]s|(?:source|transaction)_\\w+|id|total_order"
              + "|data_collection_order|version|connector|name|snapshot|db|sequence|schema|table"
              + "|txId|lsn|xmin|origin|origin_lsn|server_id|gtid|file|pos|row|thread|query|scn"
              + "|commit_scn|change_lsn|commit_lsn|event_serial_no|collection|ord)",
          Pattern.CASE_INSENSITIVE);

  private final StructType table;
  private final Set<String> keyAndSequence;
  private @Nullable Projection last;

  /** {@code keyAndSequence} names the fields that a table which is yet to be created will need. */
  UnwrappedRows(StructType table, Set<String> keyAndSequence) {
    this.table = table;
    this.keyAndSequence = keyAndSequence;
  }

  static boolean isOperationField(String name) {
    return name.equalsIgnoreCase(OPERATION) || name.equalsIgnoreCase(DELETED);
  }

  /** Whether a field comes from the envelope, and not from the source's row. */
  static boolean isAdded(String name) {
    return name.startsWith("__") && ADDED.matcher(name).matches();
  }

  /** The code that the envelope had in {@code op}; null if the event is not an unwrapped one. */
  static @Nullable Object operation(RawRecord event) {
    String deleted = String.valueOf(event.get(DELETED));
    if (deleted.equalsIgnoreCase("true")) {
      return "d";
    }
    Object operation = event.get(OPERATION);
    return operation == null && deleted.equalsIgnoreCase("false") ? "u" : operation;
  }

  RawRecord row(RawRecord event) {
    if (last == null || !last.from.equals(event.rawSchema())) {
      last = new Projection(event.rawSchema());
    }
    return event.only(last.to, last.positions);
  }

  StructType types(StructType event) {
    return StructType.of(event.fields().stream().filter(f -> isKept(f.name())).collect(toList()));
  }

  private boolean isKept(String name) {
    return !isAdded(name)
        || RawSchema.column(table, name) != null
        || keyAndSequence.stream().anyMatch(name::equalsIgnoreCase);
  }

  /** The positions of the row's fields in events that have one {@link RawSchema}. */
  private final class Projection {
    final RawSchema from;
    final RawSchema to;
    final int[] positions;

    Projection(RawSchema from) {
      List<String> names = from.names();
      this.from = from;
      this.positions = IntStream.range(0, names.size()).filter(i -> isKept(names.get(i))).toArray();
      this.to = from.only(Arrays.stream(positions).mapToObj(names::get).collect(toList()));
    }
  }
}
