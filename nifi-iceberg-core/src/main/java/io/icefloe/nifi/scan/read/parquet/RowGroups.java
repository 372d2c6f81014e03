package io.icefloe.nifi.scan.read.parquet;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.icefloe.nifi.io.FileCodecs;
import io.icefloe.nifi.parquet.ParquetFiles;
import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.StructMatch;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * The row groups of a Parquet file that one read needs, with their positions. The general path and
 * the fast path both take their pages from here, so they skip the same groups and number the same
 * rows.
 */
public final class RowGroups implements Closeable {
  private final FileRows read;
  private final ParquetFileReader reader;
  private final FileColumns columns;
  private final StructMatch match;
  private final List<BlockMetaData> groups;
  private Predicate<BlockMetaData> wanted = group -> true;
  private int current = -1;
  private long firstPosition;

  private RowGroups(FileRows read, ParquetFileReader reader) {
    this.read = read;
    this.reader = reader;
    this.groups = reader.getRowGroups();
    read.requireRows(groups.stream().mapToLong(BlockMetaData::getRowCount).sum());
    this.columns = read.columns();
    List<String> names = names(schema());
    this.match =
        columns.match(
            null, read.schema().asStruct(), names, columns.orPositions(names, ids(schema())));
  }

  public static RowGroups open(FileRows read) throws IOException {
    ParquetFileReader reader = ParquetFiles.open(read.file());
    try {
      return new RowGroups(read, reader);
    } catch (RuntimeException | Error e) {
      reader.close();
      throw e;
    }
  }

  static List<String> names(GroupType group) {
    return group.getFields().stream().map(Type::getName).collect(toList());
  }

  static List<Integer> ids(GroupType group) {
    return group.getFields().stream()
        .map(field -> field.getId() == null ? null : field.getId().intValue())
        .collect(toList());
  }

  public MessageType schema() {
    return reader.getFileMetaData().getSchema();
  }

  public FileColumns columns() {
    return columns;
  }

  /** Where the file has the top-level fields that are read. */
  public StructMatch match() {
    return match;
  }

  /** Where a stored group has the fields of a struct that is read. */
  public StructMatch match(NestedField struct, GroupType stored) {
    return columns.match(struct, struct.type().asStructType(), names(stored), ids(stored));
  }

  /** The column of a top-level field, or null unless the file stores it as one value per row. */
  public @Nullable ColumnDescriptor flatColumn(int field) {
    int column = match.column(field);
    Type stored = column == StructMatch.NOT_STORED ? null : schema().getType(column);
    return stored == null || !stored.isPrimitive() || stored.isRepetition(Type.Repetition.REPEATED)
        ? null
        : schema().getColumnDescription(new String[] {stored.getName()});
  }

  /** The chunks of each column, in the row groups that are read. */
  public ListMultimap<ColumnPath, ColumnChunkMetaData> chunks() {
    ListMultimap<ColumnPath, ColumnChunkMetaData> chunks = ArrayListMultimap.create();
    groups.stream()
        .filter(this::isInRange)
        .forEach(group -> group.getColumns().forEach(chunk -> chunks.put(chunk.getPath(), chunk)));
    return chunks;
  }

  /** The program that wrote the file, as its footer names it. */
  public String createdBy() {
    return reader.getFileMetaData().getCreatedBy();
  }

  /** Reads only these columns, of the row groups that may hold a matching row. */
  public void select(List<ColumnDescriptor> selected) {
    Set<ColumnPath> paths =
        selected.stream().map(c -> ColumnPath.get(c.getPath())).collect(toSet());
    for (BlockMetaData group : groups) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        if (paths.contains(chunk.getPath())) {
          FileCodecs.requireReadable(read.file(), chunk.getCodec());
        }
      }
    }
    reader.setRequestedSchema(new MessageType("row", fieldsOn(paths, schema(), new String[0])));
    wanted = RowGroupFilter.of(read, this, reader);
  }

  /** The pages of the next row group, or null after the last. */
  public @Nullable PageReadStore next() throws IOException {
    while (current + 1 < groups.size()) {
      firstPosition += current < 0 ? 0 : groups.get(current).getRowCount();
      BlockMetaData group = groups.get(++current);
      if (isInRange(group) && wanted.test(group)) {
        return reader.readRowGroup(current);
      }
    }
    return null;
  }

  /** The position, in the whole file, of the current row group's first row. */
  public long firstPosition() {
    return firstPosition;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /**
   * As in Parquet's own splitting, a group belongs to the range that holds its middle. An empty
   * group belongs to none, and may state any offset.
   */
  private boolean isInRange(BlockMetaData group) {
    if (group.getRowCount() == 0) {
      return false;
    }
    long middle = Math.max(0, group.getStartingPos() + group.getCompressedSize() / 2);
    return middle >= read.start() && middle < read.end();
  }

  private static List<Type> fieldsOn(Set<ColumnPath> paths, GroupType group, String[] above) {
    List<Type> kept = new ArrayList<>();
    for (Type field : group.getFields()) {
      String[] path = ArrayUtils.add(above, field.getName());
      if (!field.isPrimitive()) {
        List<Type> below = fieldsOn(paths, field.asGroupType(), path);
        if (!below.isEmpty()) {
          kept.add(field.asGroupType().withNewFields(below));
        }
      } else if (paths.contains(ColumnPath.get(path))) {
        kept.add(field);
      }
    }
    return kept;
  }
}
