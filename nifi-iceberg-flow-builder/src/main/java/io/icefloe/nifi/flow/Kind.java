package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** The processors and controller services that flows can be built from. */
public enum Kind {
  HIVE_CATALOG(Nar.ICEBERG, "io.icefloe.nifi.catalog.HiveCatalogService"),
  HADOOP_CATALOG(Nar.ICEBERG, "io.icefloe.nifi.catalog.HadoopCatalogService"),
  REST_CATALOG(Nar.ICEBERG, "io.icefloe.nifi.catalog.RestCatalogService"),
  JDBC_CATALOG(Nar.ICEBERG, "io.icefloe.nifi.catalog.JdbcCatalogService"),
  GLUE_CATALOG(Nar.ICEBERG, "io.icefloe.nifi.catalog.GlueCatalogService"),
  S3_STORAGE(Nar.ICEBERG, "io.icefloe.nifi.catalog.S3StorageService"),
  SCAN_ICEBERG(Nar.ICEBERG, "io.icefloe.nifi.processors.ScanIceberg"),
  PUT_ICEBERG(Nar.ICEBERG, "io.icefloe.nifi.processors.PutIceberg"),
  LIST_ICEBERG_SPLITS(Nar.ICEBERG, "io.icefloe.nifi.processors.ListIcebergSplits"),
  FETCH_ICEBERG_SPLIT(Nar.ICEBERG, "io.icefloe.nifi.processors.FetchIcebergSplit"),
  MAINTAIN_ICEBERG(Nar.ICEBERG, "io.icefloe.nifi.processors.MaintainIceberg"),
  EXECUTE_ICEBERG_STATEMENT(Nar.ICEBERG, "io.icefloe.nifi.processors.ExecuteIcebergStatement"),
  LIST_ICEBERG_TABLES(Nar.ICEBERG, "io.icefloe.nifi.processors.ListIcebergTables"),
  ICEBERG_LOOKUP(Nar.ICEBERG, "io.icefloe.nifi.lookup.IcebergLookupService"),
  GENERATE_FLOW_FILE(Nar.STANDARD, "org.apache.nifi.processors.standard.GenerateFlowFile"),
  TAIL_FILE(Nar.STANDARD, "org.apache.nifi.processors.standard.TailFile"),
  GET_FILE(Nar.STANDARD, "org.apache.nifi.processors.standard.GetFile"),
  PUT_FILE(Nar.STANDARD, "org.apache.nifi.processors.standard.PutFile"),
  ROUTE_ON_ATTRIBUTE(Nar.STANDARD, "org.apache.nifi.processors.standard.RouteOnAttribute"),
  CONVERT_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.ConvertRecord"),
  SPLIT_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.SplitRecord"),
  PARTITION_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.PartitionRecord"),
  QUERY_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.QueryRecord"),
  MERGE_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.MergeRecord"),
  MERGE_CONTENT(Nar.STANDARD, "org.apache.nifi.processors.standard.MergeContent"),
  EXECUTE_SQL(Nar.STANDARD, "org.apache.nifi.processors.standard.ExecuteSQL"),
  QUERY_DATABASE_TABLE(Nar.STANDARD, "org.apache.nifi.processors.standard.QueryDatabaseTable"),
  GENERATE_TABLE_FETCH(Nar.STANDARD, "org.apache.nifi.processors.standard.GenerateTableFetch"),
  PUT_DATABASE_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.PutDatabaseRecord"),
  LOOKUP_RECORD(Nar.STANDARD, "org.apache.nifi.processors.standard.LookupRecord"),
  RETRY_FLOW_FILE(Nar.STANDARD, "org.apache.nifi.processors.standard.RetryFlowFile"),
  UPDATE_ATTRIBUTE(Nar.ATTRIBUTES, "org.apache.nifi.processors.attributes.UpdateAttribute"),
  CONSUME_KAFKA(Nar.KAFKA, "org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_2_6"),
  LIST_S3(Nar.AWS, "org.apache.nifi.processors.aws.s3.ListS3"),
  FETCH_S3_OBJECT(Nar.AWS, "org.apache.nifi.processors.aws.s3.FetchS3Object"),
  CONNECTION_POOL(Nar.DBCP, "org.apache.nifi.dbcp.DBCPConnectionPool"),
  AVRO_READER(Nar.RECORDS, "org.apache.nifi.avro.AvroReader"),
  AVRO_WRITER(Nar.RECORDS, "org.apache.nifi.avro.AvroRecordSetWriter"),
  JSON_WRITER(Nar.RECORDS, "org.apache.nifi.json.JsonRecordSetWriter"),
  JSON_READER(Nar.RECORDS, "org.apache.nifi.json.JsonTreeReader"),
  CSV_READER(Nar.RECORDS, "org.apache.nifi.csv.CSVReader"),
  CSV_WRITER(Nar.RECORDS, "org.apache.nifi.csv.CSVRecordSetWriter");

  private final Nar nar;
  private final String type;

  Kind(Nar nar, String type) {
    this.nar = nar;
    this.type = type;
  }

  /** The component's class name. */
  public String type() {
    return type;
  }

  void describe(ObjectNode component) {
    component.put("type", type);
    component
        .putObject("bundle")
        .put("group", nar.group)
        .put("artifact", nar.artifact)
        .put("version", nar.version);
  }

  /** A NiFi that has another version of a bundle, and only one, takes that instead. */
  private enum Nar {
    ICEBERG("io.icefloe", "nifi-iceberg-nar", "0.2.0"),
    STANDARD("org.apache.nifi", "nifi-standard-nar", "1.19.1"),
    ATTRIBUTES("org.apache.nifi", "nifi-update-attribute-nar", "1.19.1"),
    KAFKA("org.apache.nifi", "nifi-kafka-2-6-nar", "1.19.1"),
    AWS("org.apache.nifi", "nifi-aws-nar", "1.19.1"),
    DBCP("org.apache.nifi", "nifi-dbcp-service-nar", "1.19.1"),
    RECORDS("org.apache.nifi", "nifi-record-serialization-services-nar", "1.19.1");

    private final String group;
    private final String artifact;
    private final String version;

    Nar(String group, String artifact, String version) {
      this.group = group;
      this.artifact = artifact;
      this.version = version;
    }
  }
}
