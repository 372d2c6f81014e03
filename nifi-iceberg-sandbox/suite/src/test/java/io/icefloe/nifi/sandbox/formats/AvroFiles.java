package io.icefloe.nifi.sandbox.formats;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.io.FileAppender;

/** The content of FlowFiles, written and read by Iceberg's and Avro's own code. */
final class AvroFiles {
  private static final String SCHEMA_KEY = "iceberg.schema";

  private AvroFiles() {}

  static byte[] write(Schema schema, List<Record> rows, String codec) throws IOException {
    Path file = Files.createTempFile("rows-", ".avro");
    try (FileAppender<Record> appender =
        Avro.write(org.apache.iceberg.Files.localOutput(file.toFile()))
            .schema(schema)
            .createWriterFunc(DataWriter::create)
            .overwrite()
            .build()) {
      appender.addAll(rows);
    }
    byte[] content = Files.readAllBytes(file);
    Files.delete(file);
    return recompress(content, codec);
  }

  static List<GenericRecord> read(byte[] content) throws IOException {
    List<GenericRecord> records = new ArrayList<>();
    try (DataFileStream<GenericRecord> in = open(content)) {
      in.forEach(records::add);
    }
    return records;
  }

  /** Iceberg's writer offers only some of Avro's codecs. */
  private static byte[] recompress(byte[] content, String codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileStream<GenericRecord> in = open(content);
        var out = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      out.setMeta(SCHEMA_KEY, in.getMeta(SCHEMA_KEY)).setCodec(CodecFactory.fromString(codec));
      out.create(in.getSchema(), bytes).appendAllFrom(in, true);
    }
    return bytes.toByteArray();
  }

  private static DataFileStream<GenericRecord> open(byte[] content) throws IOException {
    return new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>());
  }
}
