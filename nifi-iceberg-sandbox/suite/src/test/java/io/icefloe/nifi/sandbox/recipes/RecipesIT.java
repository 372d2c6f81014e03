package io.icefloe.nifi.sandbox.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Nar;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The recipes' flows, from the files in flows/, in one real NiFi. */
@Tag("full")
@Tag(Nar.EACH)
class RecipesIT {
  private static Site site;

  @BeforeAll
  static void boot() throws IOException {
    site = new Site(Scratch.folder("recipes"));
  }

  @AfterEach
  void stopTheFlow() throws IOException {
    site.stopFlow();
    assertThat(site.classesThatFailedToLink()).isEmpty();
  }

  @AfterAll
  static void shutDown() throws IOException {
    site.close();
  }

  @Nested
  class Databases extends DatabaseRecipes {
    Databases() {
      super(site);
    }
  }

  @Nested
  class Kafka extends KafkaRecipes {
    Kafka() {
      super(site);
    }
  }

  @Nested
  class Loads extends FileRecipes {
    Loads() {
      super(site);
    }
  }

  @Nested
  class Upkeep extends TableRecipes {
    Upkeep() {
      super(site);
    }
  }
}
