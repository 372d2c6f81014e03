package io.icefloe.nifi.spill;

import static io.icefloe.nifi.testing.RandomRows.EVERY_TYPE;
import static io.icefloe.nifi.testing.RandomRows.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.testing.RandomRows;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillTest {
  private final List<Record> rows = new RandomRows(1).rows(EVERY_TYPE, 400);

  @Test
  void rowsOfEveryTypeComeBackFromTheirBytes() {
    RowCodec codec = new RowCodec(EVERY_TYPE);
    Record allNull = GenericRecord.create(EVERY_TYPE);

    assertThat(codec.decode(codec.encode(allNull))).isEqualTo(allNull);
    for (Record row : rows) {
      Record decoded = codec.decode(codec.encode(row));
      assertThat(comparable(decoded)).isEqualTo(comparable(row));
      assertThat(decoded.getField("guid")).isEqualTo(row.getField("guid"));
    }
  }

  @Test
  void keysCompareAsIcebergComparesTheirValues() {
    for (Types.NestedField column : EVERY_TYPE.columns()) {
      if (column.type().isNestedType()) {
        continue;
      }
      KeyEncoder up = KeyEncoder.of(EVERY_TYPE, List.of(column.fieldId()));
      SortOrder reverse =
          SortOrder.builderFor(EVERY_TYPE).desc(column.name(), NullOrder.NULLS_LAST).build();
      KeyEncoder down = KeyEncoder.of(EVERY_TYPE, PartitionSpec.unpartitioned(), reverse);
      for (int i = 1; i < rows.size(); i++) {
        Record a = rows.get(i - 1);
        Record b = rows.get(i);
        int expected = Integer.signum(compare(column, a, b));
        assertThat(compare(up, a, b)).as("%s of %s, %s", column, a, b).isEqualTo(expected);
        assertThat(compare(down, a, b)).as("%s of %s, %s", column, a, b).isEqualTo(-expected);
      }
    }
  }

  @Test
  void keysOfSeveralColumnsAreEqualOnlyForEqualValuesAndNeverPrefixes() {
    List<String> names = List.of("text", "blob");
    KeyEncoder encoder =
        KeyEncoder.of(
            EVERY_TYPE, names.stream().map(n -> EVERY_TYPE.findField(n).fieldId()).toList());
    for (Record a : rows.subList(0, 100)) {
      for (Record b : rows) {
        byte[] x = encoder.encode(a);
        byte[] y = encoder.encode(b);
        int shared = Math.min(x.length, y.length);
        assertThat(Arrays.equals(x, 0, shared, y, 0, shared))
            .isEqualTo(names.stream().allMatch(n -> Objects.equals(a.getField(n), b.getField(n))));
      }
    }
  }

  @Test
  void keysReachIntoStructsAndCoverWholeOnes() {
    KeyEncoder inner =
        KeyEncoder.of(EVERY_TYPE, List.of(EVERY_TYPE.findField("nested.guid").fieldId()));
    KeyEncoder whole = KeyEncoder.of(EVERY_TYPE, List.of(EVERY_TYPE.findField("nested").fieldId()));
    Record noStruct = GenericRecord.create(EVERY_TYPE);
    Record ofNulls =
        noStruct.copy("nested", GenericRecord.create(EVERY_TYPE.findType("nested").asStructType()));

    assertThat(inner.encode(noStruct)).isEqualTo(inner.encode(ofNulls));
    assertThat(compare(whole, noStruct, ofNulls)).isNegative();
  }

  @ParameterizedTest
  @ValueSource(longs = {2_000, 200_000, 100_000_000})
  void sortingIsStableAndRepeatableWhateverTheMemory(long memory) {
    Random random = new Random(memory);
    List<byte[]> keys = new ArrayList<>();
    try (ExternalSorter sorter = new ExternalSorter(memory)) {
      for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 5_000; i++) {
          byte[] key = new byte[random.nextInt(3)];
          random.nextBytes(key);
          sorter.add(key, Ints.toByteArray(keys.size()));
          keys.add(key);
        }
        List<Integer> expected = new ArrayList<>();
        keys.forEach(key -> expected.add(expected.size()));
        expected.sort(Comparator.comparing(keys::get, Arrays::compareUnsigned));

        assertThat(values(sorter)).isEqualTo(expected).isEqualTo(values(sorter));
      }
    }
  }

  @Test
  void spillsHaveNoNameOnDiskAndGoWithTheSorter() throws IOException {
    assumeTrue(new File("/proc/self/fd").isDirectory());
    List<String> before = openSpills();
    try (ExternalSorter sorter = new ExternalSorter(1_000)) {
      for (int i = 0; i < 100; i++) {
        sorter.add(Ints.toByteArray(-i), Ints.toByteArray(i));
      }
      assertThat(values(sorter)).hasSize(100);
      assertThat(openSpills())
          .hasSize(before.size() + 1)
          .allMatch(name -> name.endsWith("(deleted)"));
    }
    assertThat(openSpills()).isEqualTo(before);
  }

  private static List<String> openSpills() throws IOException {
    List<String> names = new ArrayList<>();
    for (File handle : new File("/proc/self/fd").listFiles()) {
      if (Files.isSymbolicLink(handle.toPath())) {
        names.add(Files.readSymbolicLink(handle.toPath()).toString());
      }
    }
    return names.stream().filter(name -> name.contains(".spill")).toList();
  }

  private static List<Integer> values(ExternalSorter sorter) {
    return Streams.stream(sorter.sorted()).map(entry -> Ints.fromByteArray(entry.value())).toList();
  }

  private static int compare(KeyEncoder encoder, Record a, Record b) {
    return Integer.signum(Arrays.compareUnsigned(encoder.encode(a), encoder.encode(b)));
  }

  private static int compare(Types.NestedField column, Record a, Record b) {
    // The specification orders UUIDs as unsigned bytes, as their text does.
    Comparator<Object> values =
        column.type().typeId() == Type.TypeID.UUID
            ? Comparator.comparing(Object::toString)
            : Comparators.forType(column.type().asPrimitiveType());
    int position = EVERY_TYPE.columns().indexOf(column);
    InternalRecordWrapper wrapper = new InternalRecordWrapper(EVERY_TYPE.asStruct());
    return Comparator.nullsFirst(values)
        .compare(
            wrapper.wrap(a).get(position, Object.class),
            wrapper.wrap(b).get(position, Object.class));
  }
}
