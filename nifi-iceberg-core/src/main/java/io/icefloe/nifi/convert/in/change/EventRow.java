package io.icefloe.nifi.convert.in.change;

import io.icefloe.nifi.convert.in.RawRecord;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;

/** The new row of a change event, and what the event says of where its lacking values are. */
public final class EventRow {
  final RawRecord fields;

  /** As in {@link io.icefloe.nifi.convert.PartialChange#link}. */
  final @Nullable String link;

  /** The first field for which Debezium sent its placeholder. All such fields are left out. */
  final @Nullable String unavailable;

  /** The placeholder is looked for before {@code decoder} runs, which could disguise it. */
  EventRow(RawRecord raw, UnaryOperator<RawRecord> decoder, @Nullable String link) {
    this.unavailable = DebeziumPlaceholder.firstIn(raw);
    this.fields = decoder.apply(unavailable == null ? raw : DebeziumPlaceholder.leaveOut(raw));
    this.link = link;
  }
}
