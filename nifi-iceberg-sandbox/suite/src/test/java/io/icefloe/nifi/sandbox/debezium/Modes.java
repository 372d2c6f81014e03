package io.icefloe.nifi.sandbox.debezium;

import java.util.List;

/** One connector's time.precision.mode, decimal.handling.mode and binary.handling.mode. */
record Modes(String time, String decimal, String binary) {
  /** Every value of each. They govern different columns, so they need not be combined. */
  static final List<Modes> ALL =
      List.of(
          new Modes("adaptive", "precise", "bytes"),
          new Modes("adaptive_time_microseconds", "string", "base64"),
          new Modes("connect", "double", "hex"),
          new Modes("isostring", "precise", "base64-url-safe"),
          new Modes("microseconds", "string", "bytes"),
          new Modes("nanoseconds", "double", "base64"),
          new Modes("structured", "precise", "bytes"));

  /** Names the connector, its replication slot and its tables. */
  String name() {
    return time;
  }
}
