package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** A folder through which CSV files enter a flow. */
public record Inbox(Path folder) {
  public static Inbox create(Path folder) throws IOException {
    return new Inbox(Files.createDirectories(folder));
  }

  /** A reader for these files that takes each column as text, named by the header. */
  public static Service reader(Flow flow, String name) {
    return flow.service(name, Kind.CSV_READER)
        .set("schema-access-strategy", "csv-header-derived")
        .set("CSV Format", "rfc-4180")
        .set("Skip Header Line", "true")
        .set("Trim double quote", "false");
  }

  public Processor pickUp(Flow flow, String name, Cell cell) {
    return flow.processor(name, Kind.GET_FILE, cell)
        .set("Input Directory", folder.toString())
        .yieldFor("100 ms");
  }

  public void deliver(String name, List<String> header, Iterable<? extends List<?>> rows)
      throws IOException {
    // GetFile passes over hidden files, so it never sees half of this one.
    Path hidden = folder.resolve("." + name);
    try (CSVPrinter csv = new CSVPrinter(Files.newBufferedWriter(hidden), CSVFormat.RFC4180)) {
      csv.printRecord(header);
      csv.printRecords(rows);
    }
    Files.move(hidden, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
