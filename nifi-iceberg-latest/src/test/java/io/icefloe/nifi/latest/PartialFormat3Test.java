package io.icefloe.nifi.latest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartialFormat3Test extends Format3Orders {
  @ParameterizedTest
  @CsvSource({"AUTO,QUEUE", "REWRITE,FRAGMENTS", "EQUALITY_DELETES,FRAGMENTS"})
  void onlyANewRowGetsTheWriteDefaultAndAnUpdateKeepsItsRowId(String strategy, String batchBy) {
    put.create(PutFlow.FLAT, 3);
    put.put("1,eu,a", "2,eu,b");
    put.table()
        .updateSchema()
        .addRequiredColumn("extra", Types.StringType.get(), Literal.of("initial"))
        .commit();
    put.table().updateSchema().updateColumnDefault("extra", Literal.of("written")).commit();
    upsert.set("update-columns", "PRESENT", "upsert-strategy", strategy, "batch-by", batchBy);

    upsert.fragment("g", 0, 2, PutFlow.json("u 2,us", "u 3,us"));
    upsert.fragment("g", 1, 2, PutFlow.json("u 3,cn,c", "-U 1", "+U 4,cn"));
    upsert.run();

    assertThat(put.rows())
        .containsExactlyInAnyOrder("2,us,b,initial", "3,cn,c,written", "4,cn,a,initial");
    assertThat(scanned(scan().set("columns", "id, _row_id"))).contains("2,1");
  }

  @Test
  void deleteModeWritesADeletionVector() {
    put.create(PutFlow.FLAT, 3);
    put.put("1,eu,a", "2,eu,b", "3,eu,c");
    put.set("write-mode", "DELETE", "key-columns", "id");

    put.put("1");
    put.put("3");

    assertThat(put.rows()).containsExactly("2,eu,b");
    assertThat(deleteFiles()).extracting(DeleteFile::format).containsExactly(FileFormat.PUFFIN);
  }
}
