package io.icefloe.nifi.sandbox.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.debezium.Debezium;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The recipes that read Kafka. A GenerateFlowFile takes the place of ConsumeKafka_2_6, and sends
 * what that does: a partition's messages, one to a line, with an empty line for a tombstone.
 */
abstract class KafkaRecipes {
  private static final String CONSUME = "Consume the events";
  private static final String WRITE = "Write each table";

  private final Site site;
  private Group group;

  KafkaRecipes(Site site) {
    this.site = site;
  }

  @Test
  void eventsReachTheirTablesOnceThoughKafkaRepeatsThem() throws IOException {
    start(
        site.recipe("kafka-to-tables.json")
            .set("target.namespace", "events")
            .set("route.field", "type")
            .set("key.columns", "id"));
    String click = "{\"type\": \"Click\", \"id\": 1, \"page\": {\"path\": \"/a\"}}";
    String sale = "{\"type\": \"sale\", \"id\": 1, \"at\": \"2024-02-29T23:59:59.123456Z\"}";

    consume("events", List.of(click, "", sale, "{\"id\": 9}"));
    site.awaitCounter("Records written: events.sale", 1);
    consume(
        "events", List.of(click, sale, "{\"type\": \"Click\", \"id\": 2, \"button\": \"left\"}"));
    site.awaitCounter("Records written: events.sale", 2);
    site.awaitCounter("Records written: events.click", 3);

    assertThat(site.rows("events.click"))
        .containsExactlyInAnyOrder(
            Arrays.asList(1L, Map.of("path", "/a"), null), Arrays.asList(2L, null, "left"));
    assertThat(site.rows("events.sale"))
        .containsExactly(List.of(1L, OffsetDateTime.parse("2024-02-29T23:59:59.123456Z")));
    assertThat(group.queued(WRITE, "invalid")).isOne();
  }

  @Test
  void databaseIsMirroredAndNoChangeOvertakesOneThatFailed() throws IOException, SQLException {
    List<String> people;
    List<String> lines;
    try (Debezium debezium = changeTheDatabase()) {
      people = messages(debezium.events("people"));
      lines = messages(debezium.events("lines"));
    }
    Definition recipe =
        site.recipe("debezium-to-tables.json")
            .set("target.namespace", "mirror")
            .set("key.columns", "id");
    String topics =
        recipe
            .component(CONSUME)
            .at("/properties/topic")
            .asText()
            .replace("#{topic.prefix}", "shop.public");
    assertThat(
            List.of(
                "shop.public.people",
                "shop.old.people",
                "shop.public_2.people",
                "shop.transaction",
                "shop"))
        .filteredOn(topic -> topic.matches(topics))
        .containsExactly("shop.public.people");
    start(recipe);

    consume("shop.public.people", people.subList(0, 2));
    site.awaitCounter("Commits: mirror.people", 1);
    List<List<Object>> before = site.rows("mirror.people");

    // The key of lines is not id.
    consume("shop.public.lines", lines.subList(0, 2));
    assertThat(site.awaitFailure(WRITE)).contains("id");
    consume("shop.public.lines", lines.subList(2, lines.size()));
    consume("shop.public.people", people.subList(2, 3));
    // After a rebalance, Kafka goes back to the last offset that was committed.
    consume("shop.public.people", people.subList(1, people.size()));
    site.await("later changes are gathered", () -> group.queued(CONSUME) == 0);
    assertThat(group.queued("Gather for one commit", "merged")).isPositive();
    Rows.requireSame("people", before, site.rows("mirror.people"));

    group.set(WRITE, "key-columns", "${iceberg.route:equals('lines'):ifElse('sale,line', 'id')}");
    group.connectBack(WRITE, "failure");
    group.start(WRITE);
    site.await("all changes are applied", group::isDrained);

    Postgres postgres = site.postgres();
    Rows.requireSame("people", postgres.query("TABLE shop.people"), site.rows("mirror.people"));
    Rows.requireSame("lines", postgres.query("TABLE shop.lines"), site.rows("mirror.lines"));
  }

  /** Returns once real Debezium has seen every change. */
  private Debezium changeTheDatabase() throws IOException, SQLException {
    Postgres postgres = site.postgres();
    postgres.execute(
        "CREATE SCHEMA shop",
        "CREATE TABLE shop.people (id int PRIMARY KEY, seen timestamp, story text)",
        "CREATE TABLE shop.lines (sale int, line int, price numeric(30, 4), PRIMARY KEY (sale, line))",
        "CREATE TABLE shop.finished (id int PRIMARY KEY)",
        // PostgreSQL leaves a value this large out of an update that does not change it.
        """
        INSERT INTO shop.people SELECT 1, '2024-02-29 23:59:59.123456', string_agg(md5(n::text), '')
        FROM generate_series(1, 400) n""",
        "INSERT INTO shop.people VALUES (2, NULL, 'leaves')",
        "INSERT INTO shop.lines VALUES (1, 1, 1), (1, 2, 2)");
    Debezium debezium = new Debezium(site.folder("debezium"), postgres);
    debezium.awaitEvent("people");
    postgres.execute(
        "UPDATE shop.people SET seen = seen + interval '1 microsecond' WHERE id = 1",
        "DELETE FROM shop.people WHERE id = 2",
        "ALTER TABLE shop.people ADD born date",
        "INSERT INTO shop.people VALUES (3, NULL, 'joins', '1969-12-31')",
        "UPDATE shop.lines SET price = 12345678901234567890.1234 WHERE line = 1",
        "UPDATE shop.lines SET line = 3 WHERE line = 2",
        "INSERT INTO shop.finished VALUES (1)");
    debezium.awaitEvent("finished");
    return debezium;
  }

  private static List<String> messages(List<String> events) {
    return events.stream().map(event -> event.equals("null") ? "" : event).toList();
  }

  private void start(Definition recipe) throws IOException {
    recipe.swap(CONSUME, Site::source);
    group = site.start(recipe.set("commit.interval", "1 sec"));
  }

  private void consume(String topic, List<String> messages) {
    group.emit(
        CONSUME, String.join("\n", messages), Map.of("kafka.topic", topic, "kafka.partition", "0"));
  }
}
