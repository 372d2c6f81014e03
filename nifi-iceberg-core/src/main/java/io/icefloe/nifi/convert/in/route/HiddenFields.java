package io.icefloe.nifi.convert.in.route;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Takes fields out of records, at any depth, so that a table does not see them. */
final class HiddenFields {
  private final Set<String> exact = new HashSet<>();
  private final List<String> hidden = new ArrayList<>();
  private @Nullable String parent;
  private @Nullable HiddenFields inParent;

  // Successive records nearly always have the same schema.
  private @Nullable RawSchema lastSchema;
  private RawSchema lastShown = new RawSchema(ImmutableList.of());
  private int[] lastPositions = {};

  /** Hides the field of just this name. */
  void addExactly(String name) {
    exact.add(name);
  }

  /**
   * Hides the field at the end of a path, in any case. Only one path may have more than one step.
   */
  void add(List<String> path) {
    if (path.size() == 1) {
      hidden.add(path.get(0));
    } else {
      parent = path.get(0);
      inParent = new HiddenFields();
      inParent.add(path.subList(1, path.size()));
    }
  }

  RawRecord from(RawRecord record) {
    if (!record.rawSchema().equals(lastSchema)) {
      lastSchema = record.rawSchema();
      lastShown = from(lastSchema);
      lastPositions =
          IntStream.range(0, record.size()).filter(i -> isShown(record.name(i))).toArray();
    }
    RawRecord shown = record.only(lastShown, lastPositions);
    for (int i = 0; inParent != null && i < shown.size(); i++) {
      RawRecord inner = isParent(shown.name(i)) ? RawRecord.of(shown.get(i)) : null;
      if (inner != null) {
        shown = shown.with(i, inParent.from(inner));
      }
    }
    return shown;
  }

  RawSchema from(RawSchema schema) {
    return schema.only(schema.names().stream().filter(this::isShown).collect(toList()));
  }

  StructType from(StructType struct) {
    List<NestedField> shown = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      if (inParent != null && isParent(field.name()) && field.type().isStructType()) {
        shown.add(
            NestedField.of(
                field.fieldId(),
                field.isOptional(),
                field.name(),
                inParent.from(field.type().asStructType()),
                field.doc()));
      } else if (isShown(field.name())) {
        shown.add(field);
      }
    }
    return StructType.of(shown);
  }

  private boolean isShown(String field) {
    return !exact.contains(field)
        && hidden.stream().noneMatch(name -> RoutePath.isNamed(field, name));
  }

  private boolean isParent(String field) {
    return parent != null && RoutePath.isNamed(field, parent);
  }
}
