package io.icefloe.nifi.latest;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.LineageModel;
import io.icefloe.nifi.processors.testing.LineageModel.Lineage;
import io.icefloe.nifi.testing.Branches;
import io.icefloe.nifi.testing.StoredText;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches and erasure on tables with row ids and deletion vectors. */
class Format3MaintenanceTest extends Format3Orders {
  @Test
  void branchKeepsItsRowIdsAndSharesNoNewOneWithMain() {
    put.create(FLAT, 3);
    put.put("1,eu,a", "2,eu,b");
    upsert.set("target-branch", "audit").put("UPDATE 2,eu,x", "INSERT 3,eu,c");
    put.put("4,eu,d");
    Map<Long, Lineage> main = LineageModel.of(put.table());
    upsert.put("INSERT 5,eu,e");
    maintain.set("target-branch", "audit", "compact-files", "WITH_DELETES").run("COMPACT");
    assertThat(LineageModel.of(put.table())).isEqualTo(main);

    Branches.publish(put.table(), "audit");

    Map<Long, Lineage> audit = LineageModel.of(put.table());
    assertThat(audit).containsOnlyKeys(1L, 2L, 3L, 5L).containsEntry(1L, main.get(1L));
    assertThat(audit.get(2L)).isEqualTo(new Lineage("x", main.get(2L).id(), 2L));
    assertThat(audit.values())
        .map(Lineage::id)
        .doesNotHaveDuplicates()
        .doesNotContain(main.get(4L).id());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowThatAVectorDeletedIsErasedAndTheOthersKeepTheirIds(int firstVersion) {
    put.create(BY_REGION, firstVersion);
    put.put("1,eu,a", "2,secret,b", "3,us,c", "4,us,secret", "5,cn,e");
    upgrade();
    upsert.put("DELETE 2", "DELETE 4");
    assertThat(deleteFiles()).isNotEmpty().allMatch(file -> file.format() == FileFormat.PUFFIN);
    Map<Long, Lineage> before = LineageModel.of(put.table());
    assertThat(StoredText.find(put.root(), "secret")).isNotEmpty();

    maintain.set("compact-files", "WITH_DELETES", "max-snapshot-age", "0 sec").run("ROUTINE");

    assertThat(StoredText.find(put.root(), "secret")).isEmpty();
    assertThat(put.files("data")).hasSize(3);
    assertThat(LineageModel.of(put.table())).containsOnlyKeys(1L, 3L, 5L).isEqualTo(before);
  }
}
