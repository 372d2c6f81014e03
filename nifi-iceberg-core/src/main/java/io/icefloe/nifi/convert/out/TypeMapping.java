package io.icefloe.nifi.convert.out;

import io.icefloe.nifi.choice.Choice;

/** Which types a scan's output uses. */
public enum TypeMapping implements Choice {
  @Means("Each column keeps its type.")
  NATIVE,
  @Means("Dates, times and timestamps become ISO-8601 text with all their digits.")
  TEXT_TIMES,
  @Means(
      "For receivers that know few types. Integers become long; float and decimal"
          + " become double, which can lose digits; nested values (structs, lists, maps and"
          + " variants) become JSON text; binary, fixed and geometries become Base64.")
  FLAT,
  @Means(
      "For a Record Writer. Dates, times, decimals, bytes and nested values become the text that the built-in CSV has, so that the writer changes none of them.")
  TEXT
}
