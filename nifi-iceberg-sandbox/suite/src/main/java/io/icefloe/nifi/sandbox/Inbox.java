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

/** A folder through which files enter a flow. */
public record Inbox(Path folder) {
  public static Inbox create(Path folder) throws IOException {
    return new Inbox(Files.createDirectories(folder));
  }

  /** A reader for CSV files that takes each column as text, named by the header. */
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
        .set("Recurse Subdirectories", "false")
        .yieldFor("100 ms");
  }

  public void deliver(String name, List<String> header, Iterable<? extends List<?>> rows)
      throws IOException {
    try (CSVPrinter csv =
        new CSVPrinter(Files.newBufferedWriter(hidden(name)), CSVFormat.RFC4180)) {
      csv.printRecord(header);
      csv.printRecords(rows);
    }
    reveal(name);
  }

  public void deliver(String name, byte[] content) throws IOException {
    Files.write(hidden(name), content);
    reveal(name);
  }

  /** GetFile passes over hidden files, so it never sees half of one. */
  private Path hidden(String name) {
    return folder.resolve("." + name);
  }

  private void reveal(String name) throws IOException {
    Files.move(hidden(name), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
