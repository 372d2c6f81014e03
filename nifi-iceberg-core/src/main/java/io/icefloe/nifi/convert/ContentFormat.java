package io.icefloe.nifi.convert;

import io.icefloe.nifi.choice.Choice;

/** The formats that the processors read and write by themselves, without a record service. */
public enum ContentFormat implements Choice {
  @Means("An Avro file with its schema.")
  AVRO("application/avro-binary"),
  @Means(value = "Separated values as in RFC 4180, with a header line.", label = "CSV")
  CSV("text/csv"),
  @Means(
      value =
          "JSON Lines: an object on each line. As input, also an array of objects, or objects one after another.",
      label = "JSON")
  JSON("application/x-ndjson"),
  @Means("A Parquet file.")
  PARQUET("application/vnd.apache.parquet");

  private final String mimeType;

  ContentFormat(String mimeType) {
    this.mimeType = mimeType;
  }

  public String mimeType() {
    return mimeType;
  }
}
