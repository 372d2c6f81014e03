package io.icefloe.nifi.scan.direct;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.icefloe.nifi.compat.FileCodecs;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetBloomRowGroupFilter;
import org.apache.iceberg.parquet.ParquetDictionaryRowGroupFilter;
import org.apache.iceberg.parquet.ParquetMetricsRowGroupFilter;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** The row groups of a part of a Parquet file, found and pruned by Iceberg's rules. */
final class RowGroups implements Closeable {
  private final ParquetFileReader reader;
  private final MessageType type;
  private final ListMultimap<ColumnPath, ColumnChunkMetaData> chunks = ArrayListMultimap.create();
  private final Map<Integer, Type> fields = new HashMap<>();
  private Predicate<BlockMetaData> wanted = group -> true;
  private int current = -1;

  /** Takes over the reader, unless this throws. */
  RowGroups(ParquetFileReader reader, @Nullable NameMapping mapping) {
    this.reader = reader;
    this.type = withIds(reader.getFileMetaData().getSchema(), mapping);
    for (Type field : type.getFields()) {
      // A name mapping may give two columns one id. Iceberg's reader and filters take the last.
      if (field.getId() != null) {
        fields.put(field.getId().intValue(), field);
      }
    }
    for (BlockMetaData group : reader.getRowGroups()) {
      group.getColumns().forEach(chunk -> chunks.put(chunk.getPath(), chunk));
    }
  }

  private static MessageType withIds(MessageType stored, @Nullable NameMapping mapping) {
    if (ParquetSchemaUtil.hasIds(stored)) {
      return stored;
    }
    return mapping == null
        ? ParquetSchemaUtil.addFallbackIds(stored)
        : ParquetSchemaUtil.applyNameMapping(stored, mapping);
  }

  boolean has(int fieldId) {
    return fields.containsKey(fieldId);
  }

  /** Returns null unless the field is one value per row, in pages that {@link Page} can read. */
  @Nullable
  ColumnDescriptor descriptor(int fieldId) {
    Type field = fields.get(fieldId);
    if (field == null || !field.isPrimitive() || field.isRepetition(Type.Repetition.REPEATED)) {
      return null;
    }
    ColumnDescriptor column =
        reader.getFileMetaData().getSchema().getColumnDescription(new String[] {field.getName()});
    boolean readable =
        chunks(column)
            .allMatch(chunk -> FileCodecs.canRead(chunk.getCodec()) && !isAntique(column, chunk));
    return readable ? column : null;
  }

  /** Whether the statistics count any null in the column. */
  boolean hasNulls(ColumnDescriptor column) {
    return column.getMaxDefinitionLevel() > 0
        && chunks(column)
            .map(ColumnChunkMetaData::getStatistics)
            .anyMatch(statistics -> statistics != null && statistics.getNumNulls() > 0);
  }

  private Stream<ColumnChunkMetaData> chunks(ColumnDescriptor column) {
    return chunks.get(ColumnPath.get(column.getPath())).stream();
  }

  /** Early writers packed levels without runs, or let a page depend on the one before. */
  private boolean isAntique(ColumnDescriptor column, ColumnChunkMetaData chunk) {
    Set<Encoding> encodings = chunk.getEncodings();
    boolean packedLevels =
        column.getMaxDefinitionLevel() > 0
            && encodings.stream().anyMatch(encoding -> encoding.name().equals("BIT_PACKED"))
            && !encodings.contains(Encoding.RLE);
    return packedLevels
        || (encodings.contains(Encoding.DELTA_BYTE_ARRAY)
            && CorruptDeltaByteArrays.requiresSequentialReads(
                reader.getFileMetaData().getCreatedBy(), Encoding.DELTA_BYTE_ARRAY));
  }

  /** Reads only these columns, of the row groups that {@code pruning} keeps. */
  void select(List<ColumnDescriptor> columns, Schema schema, Expression pruning) {
    reader.setRequestedSchema(
        new MessageType(
            "row",
            columns.stream().<Type>map(ColumnDescriptor::getPrimitiveType).collect(toList())));
    if (pruning.op() == Expression.Operation.TRUE) {
      return;
    }
    ParquetMetricsRowGroupFilter bounds = new ParquetMetricsRowGroupFilter(schema, pruning);
    ParquetDictionaryRowGroupFilter entries = new ParquetDictionaryRowGroupFilter(schema, pruning);
    ParquetBloomRowGroupFilter bloom = new ParquetBloomRowGroupFilter(schema, pruning);
    wanted =
        group ->
            bounds.shouldRead(type, group)
                && entries.shouldRead(type, group, reader.getDictionaryReader(group))
                && bloom.shouldRead(type, group, reader.getBloomFilterDataReader(group));
  }

  /** The pages of the next row group, or null after the last. */
  @Nullable
  PageReadStore next() throws IOException {
    List<BlockMetaData> groups = reader.getRowGroups();
    while (++current < groups.size()) {
      if (groups.get(current).getRowCount() > 0 && wanted.test(groups.get(current))) {
        return reader.readRowGroup(current);
      }
    }
    return null;
  }

  /** The position, in the whole file, of the current row group's first row. */
  long firstPosition() {
    return reader.getRowGroups().get(current).getRowIndexOffset();
  }

  @Override
  public String toString() {
    return reader.getFile();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
