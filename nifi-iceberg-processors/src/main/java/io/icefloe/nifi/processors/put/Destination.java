package io.icefloe.nifi.processors.put;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.processors.support.Attributes;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.catalog.TableIdentifier;

/** Where a FlowFile's rows went, or were meant to go. */
final class Destination {
  /** For messages and counters. */
  final String label;

  /** Null if the rows went to several tables, or to none. */
  final @Nullable TableIdentifier name;

  /** For provenance. */
  final String location;

  Destination(String label, @Nullable TableIdentifier name, String location) {
    this.label = label;
    this.name = name;
    this.location = location;
  }

  /** The attributes that name the table. */
  Map<String, String> attributes() {
    return name == null
        ? ImmutableMap.of()
        : ImmutableMap.of(
            Attributes.NAMESPACE, name.namespace().toString(), Attributes.TABLE, name.name());
  }
}
