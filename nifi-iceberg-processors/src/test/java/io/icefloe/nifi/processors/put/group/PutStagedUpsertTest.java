package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A staged upsert, while the table gains a column that its rows lack. */
class PutStagedUpsertTest {
  private PutFlow flow;

  @BeforeEach
  void stageAFragmentAndAddAColumn(@TempDir Path folder) {
    flow =
        new PutFlow(folder)
            .set("write-mode", "UPSERT", "key-columns", "id", "batch-by", "FRAGMENTS");
    flow.create(FLAT, 2);
    flow.fragment("g", 0, 2, json("1,eu,new"));
    flow.run();
    flow.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
  }

  @Test
  void isRefusedIfAnotherWriterHasFilledTheColumnUntilNullIsAllowed() {
    flow.seed("1,eu,old,kept");
    flow.fragment("g", 1, 2, json("2,eu,new,x"));
    flow.run();
    assertThat(flow.errors()).singleElement().asString().contains("the column extra was added");
    assertThat(flow.rows()).containsExactly("1,eu,old,kept");

    flow.set("unmatched-column-behavior", "IGNORE_UNMATCHED_COLUMN");
    flow.fragment("g", 1, 2, json("2,eu,new,x"));
    flow.run();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new,null", "2,eu,new,x");
  }

  @Test
  void isCommittedIfTheColumnHasNoValuesYet() {
    flow.fragment("g", 1, 2, json("2,eu,new,x"));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new,null", "2,eu,new,x");
  }
}
