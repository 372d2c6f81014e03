package io.icefloe.nifi.processors.put;

import io.icefloe.nifi.choice.Choice;

/** The values of File Format. Their names are those of Iceberg's own {@code FileFormat}. */
public enum DataFileFormat implements Choice {
  @Means("Stores rows column by column. It is the usual choice, and the fastest here.")
  PARQUET,
  @Means(value = "Stores rows column by column, in the format that comes from Hive.", label = "ORC")
  ORC,
  @Means("Stores rows one after another, so a query must read every column.")
  AVRO
}
