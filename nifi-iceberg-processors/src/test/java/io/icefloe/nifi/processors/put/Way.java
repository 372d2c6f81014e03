package io.icefloe.nifi.processors.put;

import java.util.ArrayList;
import java.util.List;

/** A way to write, with the rows that it leaves in a table of "1,eu,old" and "2,us,old". */
public enum Way {
  APPEND("1,eu,old 2,us,old", "write-mode", "APPEND"),
  OVERWRITE_TABLE("", "write-mode", "OVERWRITE"),
  OVERWRITE_FILTER(
      "2,us,old",
      "write-mode",
      "OVERWRITE",
      "overwrite-scope",
      "FILTER",
      "overwrite-filter",
      "region = 'eu'"),
  EQUALITY_DELETES,
  POSITION_DELETES,
  REWRITE;

  public final List<String> rows = new ArrayList<>(List.of("1,eu,new", "3,eu,new"));
  public final String[] properties;

  Way(String kept, String... properties) {
    rows.addAll(kept.isEmpty() ? List.of() : List.of(kept.split(" ")));
    this.properties = properties;
  }

  Way() {
    rows.add("2,us,old");
    properties =
        new String[] {"write-mode", "UPSERT", "key-columns", "id", "upsert-strategy", name()};
  }
}
