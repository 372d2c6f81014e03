package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.EXECUTE_ICEBERG_STATEMENT;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Port;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.flow.examples.Example.Table;

/** The flows that load files. */
final class FileFlows {
  private FileFlows() {}

  static Flow filesToTable() {
    Example example =
        new Example(
            "Files to a table",
            """
            Takes CSV files with a header out of inbox.folder, and appends them to an existing table. Columns are matched by name.
            Bad records go to rejects.folder as JSON lines, each with its reason, and so does the file that they came from, byte for byte.
            A file with more than max.bad.records fails as a whole, and stays in the failure queue.
            """);
    Flow flow = example.flow();
    Processor get = example.takeFiles("Take the files", Cell.at(0, 0)).set("Batch Size", "1000");
    Processor put =
        example
            .step(
                "Append the rows",
                PUT_ICEBERG,
                example.table("target", "An existing table"),
                Cell.at(0, 1))
            .set("content-format", "CSV")
            .set(
                "max-invalid-records",
                example.parameter("max.bad.records", "100", "Per file; at least 1"));
    String rejects = example.parameter("rejects.folder", null, "Not inside inbox.folder");
    Processor sort =
        flow.processor("Were records set aside?", Kind.ROUTE_ON_ATTRIBUTE, Cell.at(0, 2))
            .set("some set aside", "${iceberg.invalid.count:equals('0'):not()}")
            .terminate("unmatched");
    flow.connect(get, "success", put);
    flow.connect(put, "success", sort);
    flow.connect(
        put, "invalid", save(flow, "Save the bad records", rejects, "bad-records", Cell.at(1, 2)));
    flow.connect(
        sort,
        "some set aside",
        save(flow, "Save the original", rejects, "original", Cell.at(0, 3)));
    return example.finish(Example.ROWS_WRITTEN);
  }

  /**
   * Saves under the time at which the file was taken and its place in the inbox, which no two files
   * share. So a name that is taken means that NiFi is repeating its own work after a crash.
   */
  private static Processor save(Flow flow, String name, String rejects, String folder, Cell cell) {
    String taken = "${lineageStartDate:format('yyyyMMdd-HHmmss-SSS', 'UTC')}";
    Processor save =
        flow.processor(name, Kind.PUT_FILE, cell)
            .set("Directory", String.join("/", rejects, taken, folder, "${path}"))
            .set("Conflict Resolution Strategy", "replace")
            .terminate("success");
    flow.collect(save, "failure", cell.beside());
    return save;
  }

  static Flow s3ToTable() {
    Example example =
        new Example(
            "S3 to a table",
            """
            Appends each new object under s3.prefix to an existing table, in a snapshot of its own, and leaves the object in the bucket.
            The object's key names its load, so an object that is listed again goes to failure and is not appended twice, for as long as
            the table keeps that snapshot. The same access key also reaches the table's own files, if those are on S3.
            """);
    Flow flow = example.flow();
    // ListS3 goes by an object's time, which is when its upload began, and never looks back.
    Processor list =
        flow.processor("List new objects", Kind.LIST_S3, Cell.at(0, 0))
            .set("Bucket", example.parameter("s3.bucket", null, "The bucket's name, without s3://"))
            .set(
                "prefix",
                example.parameter(
                    "s3.prefix",
                    null,
                    "Such as landing/orders/. The table's own files must not be under it"))
            .set(
                "min-age",
                example.parameter(
                    "settle.time",
                    "15 min",
                    "Longer than the slowest upload, or that object may be missed"))
            .set("list-type", "2")
            .every("1 min")
            .onPrimaryNode();
    // FetchS3Object may replace filename with the last part of the key, which other objects share.
    Processor remember =
        flow.processor("Remember its key", Kind.UPDATE_ATTRIBUTE, Cell.at(0, 1))
            .set("s3.object", "${s3.bucket}/${filename}");
    Processor fetch =
        flow.processor("Fetch an object", Kind.FETCH_S3_OBJECT, Cell.at(0, 2))
            .set("Bucket", "${s3.bucket}")
            .set("Object Key", "${filename}");
    reachS3(example, list, fetch);
    Processor put =
        example
            .step(
                "Append the rows",
                PUT_ICEBERG,
                example.table("target", "An existing table"),
                Cell.at(0, 3))
            .set("content-format", fileFormat(example))
            .set("group-id", "${s3.object}")
            .set("group-size", "1")
            .terminate("success");
    flow.connect(list, "success", remember);
    flow.connect(remember, "success", fetch);
    flow.collect(fetch, "failure", Cell.at(0, 2).beside());
    flow.connect(fetch, "success", put);
    return example.finish(Example.ROWS_WRITTEN);
  }

  /** Gives the catalog and NiFi's own processors the same store and keys. */
  private static void reachS3(Example example, Processor... processors) {
    String region = example.parameter("s3.region", "us-east-1", "The bucket's region");
    String endpoint =
        example.parameter("s3.endpoint", null, "Optional: the URL of a store other than Amazon's");
    String keyId =
        example.secret(
            "s3.access.key.id", "Must be allowed to list the bucket and get its objects");
    String secret = example.secret("s3.secret.access.key", "The secret of s3.access.key.id");
    Service storage =
        example
            .flow()
            .service("S3", Kind.S3_STORAGE)
            .set("s3-region", region)
            .set("s3-endpoint", endpoint)
            .set(
                "s3-path-style-access",
                example.parameter("s3.path.style", "false", "Usually true if s3.endpoint is set"))
            .setSensitive("s3-access-key-id", keyId)
            .setSensitive("s3-secret-access-key", secret);
    example.catalog().set("storage-service", storage);
    for (Processor processor : processors) {
      processor
          .set("Region", region)
          .set("Endpoint Override URL", endpoint)
          .setSensitive("Access Key", keyId)
          .setSensitive("Secret Key", secret);
    }
  }

  static Flow writeAuditPublish() {
    Example example =
        new Example(
            "Write, audit, publish",
            """
            Writes each file of inbox.folder to a branch of its own, where readers of the table do not see it, and looks for rows that match
            bad.rows. If there are none, it publishes the branch. Otherwise up to 100 of them wait in the queue at the bottom, and the branch
            stays until you drop it. Each file is kept in archive.folder, under the name that is in the attribute branch.
            """);
    Flow flow = example.flow();
    Processor get = example.takeFiles("Take the files", Cell.at(0, 0)).onPrimaryNode();
    Processor name =
        flow.processor("Name the branch", Kind.UPDATE_ATTRIBUTE, Cell.at(0, 1))
            .set("branch", "load_${UUID():replace('-', '')}");
    Processor keep =
        flow.processor("Keep a copy", Kind.PUT_FILE, Cell.at(0, 2))
            .set(
                "Directory",
                example.parameter("archive.folder", null, "Not inside inbox.folder") + "/${branch}")
            .set("Conflict Resolution Strategy", "replace");
    flow.connect(get, "success", name);
    flow.connect(name, "success", keep);
    flow.collect(keep, "failure", Cell.at(0, 2).beside());
    // A branch can be published only while main is where the branch left it, so loads take turns.
    Flow audit = flow.serialGroup("One load at a time", Cell.at(0, 4));
    Port in = audit.inputPort("load", Cell.at(0, 0));
    Port refused = audit.outputPort("not published", Cell.at(1, 3));
    audit.connect(in, audit(example.inside(audit), refused));
    flow.connect(keep, "success", in).firstInFirstOut();
    flow.collect(refused, Cell.at(0, 4).beside());
    return example.finish(
        "Counters, in the main menu, has \"Statements run\", which rises by 2 with each load that is published.");
  }

  /** Returns the first of the audit's processors. */
  private static Processor audit(Example example, Port refused) {
    Flow flow = example.flow();
    Table table = example.table("target", "An existing table");
    Processor put =
        example
            .step("Write to the branch", PUT_ICEBERG, table, Cell.at(0, 1))
            .set("content-format", fileFormat(example))
            .set("target-branch", "${branch}");
    // A load without rows makes no branch, so there is nothing to scan.
    Processor written =
        flow.processor("Were there rows?", Kind.ROUTE_ON_ATTRIBUTE, Cell.at(0, 2))
            .set("no rows", "${iceberg.snapshot.id:isEmpty()}");
    // With Max Records a scan gives one FlowFile, so its count is the verdict on the whole branch.
    Processor scan =
        example
            .step("Look for bad rows", SCAN_ICEBERG, table, Cell.at(0, 3).mirrored())
            .set("snapshot-ref", "${branch}")
            .set(
                "filter",
                example.parameter(
                    "bad.rows",
                    null,
                    "A SQL condition that no row of the table may match, such as: total < 0 OR total IS NULL"))
            .set("max-records", "100")
            .set("output-format", "JSON");
    Processor verdict =
        flow.processor("Were any found?", Kind.ROUTE_ON_ATTRIBUTE, Cell.at(0, 4))
            .set("none", "${record.count:equals('0')}");
    Processor publish =
        flow.processor("Publish the branch", EXECUTE_ICEBERG_STATEMENT, Cell.at(0, 5))
            .set("catalog-service", example.catalog())
            .set("table", "${iceberg.namespace}.${iceberg.table}")
            .set(
                "statement",
                """
                CALL system.fast_forward(:table, 'main', :branch);
                ALTER TABLE IDENTIFIER(:table) DROP BRANCH IDENTIFIER(:branch)""")
            .terminate("original", "success");
    flow.connect(put, "success", written);
    flow.connect(written, "unmatched", scan);
    flow.connect(written, "no rows", refused);
    flow.connect(scan, "success", verdict);
    flow.connect(verdict, "none", publish);
    flow.connect(verdict, "unmatched", refused);
    flow.collect(publish, "failure", Cell.at(0, 5).beside());
    flow.explain(
        """
        The next load enters only when this group is empty, so a FlowFile in a failure queue holds back all later loads.
        Publishing fails if anything else has changed the table meanwhile, even a compaction. Empty that queue, and deliver the file again.""");
    return put;
  }

  private static String fileFormat(Example example) {
    return example.parameter("file.format", "CSV", "CSV with a header, JSON, PARQUET or AVRO");
  }
}
