package io.icefloe.nifi.scan.direct;

import com.google.common.collect.Sets;
import io.icefloe.nifi.compat.ParquetFiles;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.FilePart;
import io.icefloe.nifi.scan.RowReader;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import io.icefloe.nifi.scan.files.Pushdown;
import java.io.IOException;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * The fast path of a scan: decodes Parquet pages straight into Avro's encoding, with no object per
 * value unless one is asked for. It gives the same rows as {@link RowReader}, which remains for ORC
 * and Avro files and for nested columns. Thread-safe.
 */
public final class DirectReader {
  private final FileIO io;
  private final RowReader general;
  private final Schema scanSchema;
  private final RowFilter filter;
  private final Expression pruning;
  private final boolean refusesStrayNulls;

  /** Reads what {@code general} reads, which has the same schema and filter, with its deletes. */
  public DirectReader(
      Table table, Schema scanSchema, RowFilter filter, RowReader general, OutputFormat format) {
    this.io = table.io();
    this.general = general;
    this.scanSchema = scanSchema;
    this.filter = filter;
    this.pruning = filter.readerPruningWithTimestamps();
    // Only Avro has no way to write a null that a file holds in a required column.
    this.refusesStrayNulls = format instanceof AvroFormat;
  }

  /**
   * Opens the live rows of a part, or returns null if it needs the general path.
   *
   * @param checkpoint runs every few hundred rows, matching or not, and may throw to stop the read
   */
  public @Nullable DirectRows open(FilePart part, Runnable checkpoint) throws IOException {
    if (part.format() != FileFormat.PARQUET) {
      return null;
    }
    RowDeletes deletes = general.deletes(part);
    Schema schema = general.schemaWith(Sets.union(filter.fieldIds(), deletes.keyIds()));
    if (schema.columns().stream().anyMatch(field -> field.type().isNestedType())) {
      return null;
    }
    InputFile input = io.newInputFile(part.path());
    ParquetFileReader parquet =
        part.length() < part.fileSize()
            ? ParquetFiles.open(input, part.start(), part.length())
            : ParquetFiles.open(input);
    DirectRows rows = null;
    try {
      RowGroups file = new RowGroups(parquet, general.mapping());
      Batch batch = batch(schema, part.partition().constants(schema), file);
      if (batch != null) {
        Expression usable =
            Pushdown.keep(pruning, scanSchema, field -> batch.hasUsableStatistics(field.fieldId()));
        file.select(batch.descriptors(), scanSchema, usable);
        rows = new DirectRows(file, batch, new Survivors(batch, filter, deletes), checkpoint);
      }
      return rows;
    } finally {
      if (rows == null) {
        parquet.close();
      }
    }
  }

  /**
   * Returns null if a column needs the general path. So does one with a null that Avro cannot
   * write, as its row may be deleted or filtered out.
   */
  private @Nullable Batch batch(Schema schema, Map<Integer, Object> constants, RowGroups file) {
    Batch batch = new Batch();
    for (NestedField field : schema.columns()) {
      NestedField decoded = refusesStrayNulls ? field : field.asOptional();
      if (constants.containsKey(field.fieldId())) {
        Object value = constants.get(field.fieldId());
        if (value == null && decoded.isRequired()) {
          return null;
        }
        batch.addConstant(decoded, value);
      } else if (!file.has(field.fieldId()) && field.isOptional()) {
        batch.addConstant(field, null);
      } else {
        StoredColumn stored = StoredColumn.of(decoded, file.descriptor(field.fieldId()));
        if (stored == null || (decoded.isRequired() && file.hasNulls(stored.descriptor()))) {
          return null;
        }
        batch.add(stored);
      }
    }
    return batch;
  }
}
