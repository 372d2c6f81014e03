package io.icefloe.nifi.sandbox.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Runs Debezium's connectors, and writes their events to files in place of Kafka's topics. */
public final class DebeziumMain {
  private DebeziumMain() {}

  /** Takes a properties file for each connector. Events go to the folder that holds the file. */
  public static void main(String[] args) throws IOException {
    for (String file : args) {
      Properties properties = new Properties();
      try (Reader reader = Files.newBufferedReader(Path.of(file))) {
        properties.load(reader);
      }
      Topics topics = new Topics(Path.of(file).toAbsolutePath().resolveSibling(""));
      Runnable engine =
          DebeziumEngine.create(Connect.class)
              .using(properties)
              .using(DebeziumMain::exit)
              .notifying(event -> topics.append(event.value()))
              .build();
      new Thread(engine, file).start();
    }
  }

  /** A connector ends only by failing, and whoever waits for its events should learn of that. */
  private static void exit(boolean success, String message, Throwable error) {
    System.err.println("A connector has ended: " + message);
    Runtime.getRuntime().halt(1);
  }
}
