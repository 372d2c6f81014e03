package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/**
 * Gives a Record Reader's records without the defaults of its schema. In a partial update a default
 * would otherwise replace the stored value of a field that the record lacks.
 */
public final class WithoutDefaults implements RecordSource {
  private final RecordSource source;

  public WithoutDefaults(RecordSource source) {
    this.source = source;
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = source.next();
    return record == null ? null : record.withoutDefaults(0);
  }

  @Override
  public long number() {
    return source.number();
  }

  @Override
  public void check() {
    source.check();
  }

  @Override
  public @Nullable OriginalRecord original() {
    return source.original();
  }

  @Override
  public void checkLoneHeader(StructType table) {
    source.checkLoneHeader(table);
  }

  @Override
  public ContentSyntax syntax() {
    return source.syntax();
  }

  @Override
  public boolean countsInUtc() {
    return source.countsInUtc();
  }

  @Override
  public SourceSchema schema() {
    return source.schema();
  }

  @Override
  public void close() {
    source.close();
  }
}
