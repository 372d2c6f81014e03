package io.icefloe.nifi.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A million rows in JVMs that end at the first {@code OutOfMemoryError}. */
@Tag("full")
class LookupMemoryTest {
  private static final int ROWS = 1_000_000;

  @TempDir static Path folder;

  @BeforeAll
  static void createTable() {
    Customers.create(new Warehouse(folder), ROWS);
  }

  @Test
  void theyFitTheDefaultAndAreRefreshedInHalfAGigabyte() throws Exception {
    assertThat(SmallHeap.run(512, Refreshes.class, folder.toString()))
        .contains("[id, code", "added] []");
  }

  @Test
  void aSmallerHeapRefusesThem() throws Exception {
    assertThat(SmallHeap.run(192, Verifies.class, folder.toString(), "0"))
        .contains("FAILED: A third of NiFi's heap", "of at most 1,000,000 rows", "raise -Xmx");
  }

  @Test
  void aHeapThatOthersHaveFilledRefusesThem() throws Exception {
    assertThat(SmallHeap.run(512, Verifies.class, folder.toString(), "340"))
        .contains("FAILED: NiFi's heap was full", "raise -Xmx");
  }

  static final class Refreshes {
    static void main(String[] args) {
      Warehouse warehouse = new Warehouse(Path.of(args[0]));
      LookupRig rig = new LookupRig(warehouse, "customers").enable();
      warehouse
          .load("customers")
          .updateSchema()
          .addColumn("added", Types.IntegerType.get())
          .commit();
      rig.service.refresh();
      List<String> fields = rig.find(Customers.id(ROWS - 1)).getSchema().getFieldNames();
      System.out.println(fields + " " + rig.warnings());
    }
  }

  static final class Verifies {
    private static final List<byte[]> TAKEN = new ArrayList<>();

    static void main(String[] args) {
      while (TAKEN.size() < Integer.parseInt(args[1])) {
        TAKEN.add(new byte[1 << 20]);
      }
      System.out.println(new LookupRig(new Warehouse(Path.of(args[0])), "customers").verify());
    }
  }
}
