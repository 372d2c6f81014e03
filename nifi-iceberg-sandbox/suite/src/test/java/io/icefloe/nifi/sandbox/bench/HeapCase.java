package io.icefloe.nifi.sandbox.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * The bundle's heap when a table grows and its row groups do not. A large table's stop at 128 MB,
 * which the benchmark's never reach, so here they stop much sooner.
 */
record HeapCase(Bench bench, Workload workload, Table table) {
  private static final int ROW_GROUP_BYTES = 2 << 20;

  void run(String title) throws Exception {
    PutCases source = new PutCases(bench, workload, table);
    List<Path> input = List.of(source.avro());
    Table capped = bench.tables.like(table);
    capped
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(ROW_GROUP_BYTES))
        .commit();
    bench
        .writer(capped, Files.createTempDirectory(bench.folder, "fill"))
        .start()
        .send(Rig.Output.of(input));

    Race.Contender scan = new ScanCases(bench, workload, capped).ours(capped, rig -> rig);
    bench.report.add(
        "scan " + title, bench.race().expect(Digest.ofAvro(input)).add(Race.OURS, scan).run());
    Race.Contender put = new PutCases(bench, workload, capped).ours(input, rig -> rig);
    bench.report.add("put " + title, source.toSource().add(Race.OURS, put).run());
  }
}
