package io.icefloe.nifi.index;

import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.scan.plan.ScanRequest;
import javax.annotation.Nullable;

/** What to hold in memory, and how to find it. */
public final class IndexRequest {
  final ScanRequest scan;
  final @Nullable String keyColumns;
  final TypeMapping mapping;
  final long maxBytes;

  /** {@code keyColumns} has names between commas, or is null for the table's identifier fields. */
  public IndexRequest(
      ScanRequest scan, @Nullable String keyColumns, TypeMapping mapping, long maxBytes) {
    this.scan = scan;
    this.keyColumns = keyColumns;
    this.mapping = mapping;
    this.maxBytes = maxBytes;
  }
}
