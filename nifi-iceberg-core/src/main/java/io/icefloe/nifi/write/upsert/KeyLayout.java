package io.icefloe.nifi.write.upsert;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.spill.KeyEncoder;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** Finds the key and the sequence value in rows of one schema. */
final class KeyLayout {
  static final byte[] NO_SEQUENCE = {};

  private final Schema keySchema;
  private final int[] keyPositions;
  private final KeyEncoder keys;
  private final int sequencePosition;
  private final @Nullable KeyEncoder sequences;

  KeyLayout(Schema rowSchema, RowKey key) {
    List<NestedField> columns = rowSchema.columns();
    List<Integer> keyIds = key.columns().stream().map(NestedField::fieldId).collect(toList());
    this.keySchema =
        new Schema(columns.stream().filter(c -> keyIds.contains(c.fieldId())).collect(toList()));
    this.keyPositions = keySchema.columns().stream().mapToInt(columns::indexOf).toArray();
    this.keys = KeyEncoder.of(rowSchema, keyIds);
    NestedField sequence = key.sequence();
    this.sequencePosition = columns.indexOf(sequence);
    this.sequences =
        sequence == null ? null : KeyEncoder.of(rowSchema, ImmutableList.of(sequence.fieldId()));
  }

  /** The key columns, in the table's order. */
  Schema keySchema() {
    return keySchema;
  }

  Record keyRow(Record row) {
    Record key = GenericRecord.create(keySchema);
    for (int i = 0; i < keyPositions.length; i++) {
      key.set(i, row.get(keyPositions[i]));
    }
    return key;
  }

  byte[] key(Record row) {
    return keys.encode(row);
  }

  /** Bytes that sort as the sequence values do, or {@link #NO_SEQUENCE}. */
  byte[] sequence(Record row) {
    return sequences == null || row.get(sequencePosition) == null
        ? NO_SEQUENCE
        : sequences.encode(row);
  }
}
