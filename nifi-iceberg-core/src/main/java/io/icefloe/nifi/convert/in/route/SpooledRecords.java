package io.icefloe.nifi.convert.in.route;

import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.spill.Spool;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The records of one FlowFile that go to one table. The FlowFile is read once, however many tables
 * it has, and each table then reads its own records from the {@link Spool} as often as it needs to.
 */
public final class SpooledRecords {
  private final Spool.Sequence sequence;
  private final RecordCodec codec;
  private final SourceSchema schema;
  private final ContentSyntax syntax;
  private final boolean countsInUtc;
  private final Hasher numbers = Hashing.murmur3_128().newHasher();
  private final Supplier<HashCode> selection = Suppliers.memoize(numbers::hash);

  /** {@code names} counts the field names that all parts of the FlowFile hold in memory. */
  public SpooledRecords(Spool spool, RecordSource source, AtomicInteger names) {
    this.sequence = spool.new Sequence();
    this.schema = source.schema();
    this.syntax = source.syntax();
    this.countsInUtc = source.countsInUtc();
    this.codec = new RecordCodec(names, schema.types() != null);
  }

  /** Adds the record that the source has just returned. */
  public void add(RawRecord record, RecordSource source) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput(256);
    OriginalRecord original = source.original();
    out.writeLong(source.number());
    out.writeBoolean(original != null);
    if (original != null) {
      out.writeLong(original.line());
      LeafCodec.writeBytes(out, original.bytes());
    }
    codec.write(out, record);
    sequence.add(out.toByteArray());
    numbers.putLong(source.number());
  }

  /** A hash of which of the FlowFile's records these are. No record may be added afterwards. */
  public HashCode selection() {
    return selection.get();
  }

  /**
   * Opens the records for a table, which has no columns if it is yet to be created.
   *
   * @param route the field to leave out unless the table has a column for it, if any
   */
  public RecordSource open(StructType table, @Nullable RoutePath route) {
    HiddenFields hidden = new HiddenFields();
    RawSchema fields = codec.fields().schema();
    for (String name : codec.neverGiven()) {
      if (fields.columnOf(table, name) == null) {
        hidden.addExactly(name);
      }
    }
    if (route != null) {
      route.spellings().stream()
          .filter(path -> !isStored(path, table))
          .forEach(path -> hidden.add(withoutEmptiedStructs(path)));
    }
    return new Replay(hidden);
  }

  private static boolean isStored(List<String> path, StructType table) {
    NestedField column = RawSchema.column(table, path.get(0));
    return column != null
        && (path.size() == 1
            || !column.type().isStructType()
            || isStored(path.subList(1, path.size()), column.type().asStructType()));
  }

  /** A struct that has nothing but the route field is left out with it. */
  private List<String> withoutEmptiedStructs(List<String> path) {
    SeenFields place = codec.fields();
    int length = 1;
    for (int step = 1; step < path.size(); step++) {
      int position = place.schema().indexOf(path.get(step - 1));
      if (position < 0) {
        return path;
      }
      place = place.inside(position);
      boolean alone = place.size() == 1 && place.schema().indexOf(path.get(step)) == 0;
      length = alone ? length : step + 1;
    }
    return path.subList(0, length);
  }

  private final class Replay implements RecordSource {
    private final Iterator<byte[]> entries = sequence.iterator();
    private final HiddenFields hidden;
    private long number;
    private @Nullable OriginalRecord original;

    Replay(HiddenFields hidden) {
      this.hidden = hidden;
    }

    @Override
    public @Nullable RawRecord next() {
      if (!entries.hasNext()) {
        return null;
      }
      ByteArrayDataInput in = ByteStreams.newDataInput(entries.next());
      number = in.readLong();
      original =
          in.readBoolean() ? new OriginalRecord(in.readLong(), LeafCodec.readBytes(in)) : null;
      RawRecord record = codec.read(in);
      return hidden.from(record).partOf(record);
    }

    @Override
    public long number() {
      return number;
    }

    @Override
    public @Nullable OriginalRecord original() {
      return original;
    }

    @Override
    public ContentSyntax syntax() {
      return syntax;
    }

    @Override
    public boolean countsInUtc() {
      return countsInUtc;
    }

    @Override
    public SourceSchema schema() {
      StructType types = schema.types();
      return schema.only(
          hidden.from(codec.fields().schema()), types == null ? null : hidden.from(types));
    }

    @Override
    public void close() {}
  }
}
