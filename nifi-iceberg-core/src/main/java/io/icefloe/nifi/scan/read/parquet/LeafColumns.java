package io.icefloe.nifi.scan.read.parquet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * The leaf columns that a read takes from a Parquet file, and the readers that follow their levels
 * through optional and repeated fields. It knows the file's schema, and nothing of a table's.
 */
public final class LeafColumns {
  /** Reads one value, and advances its leaf columns to the next value. */
  public interface Reader {
    @Nullable
    Object read();
  }

  private final MessageType schema;

  /** The leaf columns in depth-first order, so that those below one field are adjacent. */
  private final List<LeafColumn> leaves = new ArrayList<>();

  public LeafColumns(MessageType schema) {
    this.schema = schema;
  }

  /** Reads whole rows, as {@link #physical} does. */
  public Reader physicalRows() {
    return physical(schema, new String[0]);
  }

  public void start(PageReadStore rowGroup) {
    leaves.forEach(leaf -> leaf.start(rowGroup));
  }

  /** Throws unless every column has ended with its row group. */
  public void requireUsedUp() {
    leaves.forEach(LeafColumn::requireUsedUp);
  }

  List<ColumnDescriptor> descriptors() {
    return Lists.transform(leaves, LeafColumn::descriptor);
  }

  /** How many leaves have been added, which is the index of the next. */
  int count() {
    return leaves.size();
  }

  /** Adds the first leaf at or below a field. */
  LeafColumn firstLeaf(Type stored, String[] path) {
    if (!stored.isPrimitive()) {
      Type first = stored.asGroupType().getType(0);
      return firstLeaf(first, ArrayUtils.add(path, first.getName()));
    }
    leaves.add(new LeafColumn(schema.getColumnDescription(path)));
    return Iterables.getLast(leaves);
  }

  /**
   * Reads a value that is known to be there, as it is stored: a group is an array of its fields, a
   * repeated field is a list, and a leaf has parquet-java's physical type.
   */
  Reader physical(Type stored, String[] path) {
    if (stored.isPrimitive()) {
      return firstLeaf(stored, path)::take;
    }
    List<Reader> children = new ArrayList<>();
    for (Type child : stored.asGroupType().getFields()) {
      String[] below = ArrayUtils.add(path, child.getName());
      int first = count();
      Reader value = physical(child, below);
      children.add(
          child.isRepetition(Repetition.REPEATED)
              ? list(value, first, below)
              : orNull(value, child, first, below));
    }
    return () -> {
      Object[] values = new Object[children.size()];
      Arrays.setAll(values, i -> children.get(i).read());
      return values;
    };
  }

  /**
   * In these three methods, {@code first} is the index of the first leaf below the field at {@code
   * path}.
   */
  Reader orNull(Reader value, Type stored, int first, String[] path) {
    if (stored.isRepetition(Repetition.REQUIRED)) {
      return value;
    }
    Presence presence = new Presence(first, path);
    return () -> presence.skipIfAbsent() ? null : value.read();
  }

  Reader list(Reader element, int first, String[] path) {
    Presence elements = new Presence(first, path);
    return () -> {
      List<Object> list = new ArrayList<>();
      for (boolean more = !elements.skipIfAbsent(); more; more = elements.repeats()) {
        list.add(element.read());
      }
      return list;
    };
  }

  Reader map(Reader keys, Reader values, int first, String[] path) {
    Presence entries = new Presence(first, path);
    return () -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (boolean more = !entries.skipIfAbsent(); more; more = entries.repeats()) {
        map.put(keys.read(), values.read());
      }
      return map;
    };
  }

  /** Tells from the columns below an optional or repeated field whether it has a next value. */
  private final class Presence {
    private final LeafColumn[] below;
    private final int definition;
    private final int repetition;

    Presence(int firstLeaf, String[] path) {
      this.below = leaves.subList(firstLeaf, leaves.size()).toArray(new LeafColumn[0]);
      this.definition = schema.getMaxDefinitionLevel(path);
      this.repetition = schema.getMaxRepetitionLevel(path);
    }

    /**
     * If the field is null or an empty list here, skips the one entry that it has in each leaf
     * column.
     */
    boolean skipIfAbsent() {
      if (below[0].definition() >= definition) {
        return false;
      }
      for (LeafColumn leaf : below) {
        leaf.skip();
      }
      return true;
    }

    boolean repeats() {
      return below[0].repetition() >= repetition;
    }
  }
}
