package io.icefloe.nifi.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A small job to vary, and its way through the command line. */
record Script(String text) {
  static final Script PLAIN =
      new Script(
          """
          {"job": {
            "content": [{
              "reader": {"name": "icebergreader", "parameter": {
                "catalogURI": "thrift://here.example.com:9083", "hadoopConfig": {"io.a": "1"},
                "dbName": "farm", "tableName": "hens",
                "column": ["ring", "breed"] /* reader */
              }},
              "transformer": [],
              "writer": {"name": "icebergwriter", "parameter": {
                "hadoopConfig": {"io.a": "1"}, "catalogURI": "thrift://here.example.com:9083",
                "dbName": "show", "tableName": "birds",
                "column": ["id", "breed"],
                "writeMode": "append" /* writer */
              }}
            }],
            "setting": {"errorLimit": {"record": 0}, "speed": {}}
          }}
          """);

  record Outcome(int status, String out, String err) {}

  Script with(String old, String replacement) {
    assertThat(text).contains(old);
    return new Script(text.replace(old, replacement));
  }

  Script reader(String members) {
    return with("/* reader */", ", " + members + " /* reader */");
  }

  Script writer(String members) {
    return with("/* writer */", ", " + members + " /* writer */");
  }

  Outcome convert(Path folder, String... options) {
    try {
      List<String> args = new ArrayList<>(List.of(options));
      args.add(Files.writeString(folder.resolve("job.json"), text).toString());
      return run(args);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Canvas flow(Path folder, String... options) {
    Outcome outcome = convert(folder, options);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return Canvas.of(outcome.out());
  }

  String refusal(Path folder) {
    Outcome outcome = convert(folder);
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.out()).isEmpty();
    return outcome.err();
  }

  static Outcome run(List<String> args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        new Main(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8)).run(args);
    return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
