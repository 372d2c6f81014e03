package io.icefloe.nifi.scan.metadata;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.io.Concatenation;
import io.icefloe.nifi.scan.read.PartitionValue;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.table.Specs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The rows of the files and partitions tables, read through the checked manifest reader. {@link
 * MetadataTable} says why Iceberg's own tables are not used.
 */
final class FileListing {
  private static final String PARTITION = DataFile.PARTITION_NAME;

  private static final ImmutableSet<String> FORMAT_3_COLUMNS =
      ImmutableSet.of(
          "first_row_id", "referenced_data_file", "content_offset", "content_size_in_bytes");

  private final Table table;
  private final Map<Integer, PartitionSpec> specs = new TreeMap<>();

  /** The fields of all specs. Empty if the table has never been partitioned. */
  private final StructType partitionType;

  FileListing(Table table) {
    this.table = table;
    table.specs().keySet().forEach(id -> specs.put(id, Specs.of(table, id)));
    this.partitionType = unite(specs.values());
  }

  /** One struct with the partition fields of all specs, each under its newest name. */
  private static StructType unite(Collection<PartitionSpec> oldestFirst) {
    Map<Integer, NestedField> byId = new TreeMap<>();
    for (PartitionSpec spec : oldestFirst) {
      for (PartitionField field : spec.fields()) {
        // Format v1 drops a field by making it void, which changes its name and type.
        if (!byId.containsKey(field.fieldId())
            || !field.transform().equals(Transforms.alwaysNull())) {
          byId.put(field.fieldId(), spec.partitionType().field(field.fieldId()));
        }
      }
    }
    Set<String> names = new HashSet<>();
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : byId.values()) {
      String name = names.add(field.name()) ? field.name() : field.name() + "_" + field.fieldId();
      fields.add(optional(field.fieldId(), name, field.type()));
    }
    return StructType.of(fields);
  }

  Schema filesSchema() {
    List<NestedField> columns = new ArrayList<>(DataFile.getType(partitionType).fields());
    // An older table has the same columns in both NARs.
    columns.removeIf(
        column -> FORMAT_3_COLUMNS.contains(column.name()) && !FormatVersions.isFormat3(table));
    return schema(columns);
  }

  Schema partitionsSchema() {
    return schema(
        Arrays.asList(
            required(1, PARTITION, partitionType),
            required(4, "spec_id", Types.IntegerType.get()),
            required(2, "record_count", Types.LongType.get()),
            required(3, "file_count", Types.IntegerType.get()),
            required(11, "total_data_file_size_in_bytes", Types.LongType.get())));
  }

  private Schema schema(List<NestedField> columns) {
    boolean partitioned = !partitionType.fields().isEmpty();
    return new Schema(
        columns.stream().filter(c -> partitioned || !c.name().equals(PARTITION)).collect(toList()));
  }

  /** Streams the data files, then the delete files. */
  CloseableIterable<Record> files(@Nullable Snapshot snapshot) {
    GenericRecord template = GenericRecord.create(filesSchema());
    return Concatenation.of(
        snapshot == null ? ImmutableList.of() : ManifestLists.all(table, snapshot),
        manifest ->
            manifest.content() == ManifestContent.DATA
                ? CloseableIterable.transform(
                    Manifests.data(table, manifest), entry -> fileRow(template, entry))
                : CloseableIterable.transform(
                    Manifests.deletes(table, manifest), entry -> fileRow(template, entry)));
  }

  private Record fileRow(GenericRecord template, ManifestEntry<? extends ContentFile<?>> entry) {
    ContentFile<?> file = entry.file();
    Record row = rowFor(template, partitionOf(file));
    row.setField("content", file.content().id());
    row.setField("file_path", file.path().toString());
    row.setField("file_format", file.format().name());
    row.setField("record_count", file.recordCount());
    row.setField("file_size_in_bytes", file.fileSizeInBytes());
    row.setField("column_sizes", file.columnSizes());
    row.setField("value_counts", file.valueCounts());
    row.setField("null_value_counts", file.nullValueCounts());
    row.setField("nan_value_counts", file.nanValueCounts());
    row.setField("lower_bounds", file.lowerBounds());
    row.setField("upper_bounds", file.upperBounds());
    row.setField("key_metadata", file.keyMetadata());
    row.setField("split_offsets", file.splitOffsets());
    row.setField("equality_ids", file.equalityFieldIds());
    row.setField("sort_order_id", file.sortOrderId());
    if (entry.firstRowId() != null) {
      row.setField("first_row_id", entry.firstRowId());
    }
    if (DeletionVector.is(file)) {
      DeletionVector vector = DeletionVector.of((DeleteFile) file);
      row.setField("referenced_data_file", vector.dataFile);
      row.setField("content_offset", vector.offset);
      row.setField("content_size_in_bytes", vector.length);
    }
    return row;
  }

  /** Totals of the data files, so the counts include rows that delete files remove. */
  Iterable<Record> partitions(@Nullable Snapshot snapshot) {
    Map<PartitionValue, Totals> totals = new LinkedHashMap<>();
    Closing.forEach(
        Concatenation.of(
            snapshot == null ? ImmutableList.of() : ManifestLists.data(table, snapshot),
            manifest -> Manifests.data(table, manifest)),
        entry ->
            totals.computeIfAbsent(partitionOf(entry.file()), p -> new Totals()).add(entry.file()));
    GenericRecord template = GenericRecord.create(partitionsSchema());
    return Iterables.transform(
        totals.entrySet(),
        total -> {
          Record row = rowFor(template, total.getKey());
          row.setField("record_count", total.getValue().records);
          row.setField("file_count", total.getValue().files);
          row.setField("total_data_file_size_in_bytes", total.getValue().bytes);
          return row;
        });
  }

  private PartitionValue partitionOf(ContentFile<?> file) {
    return new PartitionValue(requireNonNull(specs.get(file.specId())), file.partition());
  }

  private Record rowFor(GenericRecord template, PartitionValue partition) {
    Record row = template.copy();
    row.setField("spec_id", partition.spec().specId());
    if (!partitionType.fields().isEmpty()) {
      Record values = GenericRecord.create(partitionType);
      for (int i = 0; i < partition.size(); i++) {
        NestedField field = partitionType.field(partition.spec().fields().get(i).fieldId());
        values.setField(field.name(), partition.generic(i, field.type()));
      }
      row.setField(PARTITION, values);
    }
    return row;
  }

  private static final class Totals {
    private long records;
    private int files;
    private long bytes;

    void add(DataFile file) {
      records += file.recordCount();
      files++;
      bytes += file.fileSizeInBytes();
    }
  }
}
