package io.icefloe.nifi.scan.deletes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;

/** Delete files as JSON, with just what another node needs to load them. */
public final class DeleteFileJson {
  private DeleteFileJson() {}

  public static ArrayNode write(List<DeleteFile> files) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    for (DeleteFile file : files) {
      ObjectNode json =
          array
              .addObject()
              .put("path", file.path().toString())
              .put("format", file.format().name())
              .put("size", file.fileSizeInBytes())
              .put("records", file.recordCount());
      if (DeletionVector.is(file)) {
        DeletionVector vector = DeletionVector.of(file);
        json.putObject("vector")
            .put("of", vector.dataFile)
            .put("offset", vector.offset)
            .put("length", vector.length);
      } else if (file.content() == FileContent.EQUALITY_DELETES) {
        ArrayNode keys = json.putArray("keys");
        file.equalityFieldIds().forEach(keys::add);
      }
    }
    return array;
  }

  public static List<DeleteFile> read(JsonNode array) {
    List<DeleteFile> files = new ArrayList<>();
    for (JsonNode json : array) {
      FileMetadata.Builder file =
          FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
              .withPath(json.required("path").asText())
              .withFormat(json.required("format").asText())
              .withFileSizeInBytes(json.required("size").asLong())
              .withRecordCount(json.required("records").asLong());
      if (json.has("keys")) {
        List<Integer> keys = new ArrayList<>();
        json.get("keys").forEach(id -> keys.add(id.asInt()));
        file.ofEqualityDeletes(Ints.toArray(keys));
      } else {
        file.ofPositionDeletes();
      }
      if (json.has("vector")) {
        JsonNode vector = json.get("vector");
        IcebergLibrary.INSTANCE
            .format3()
            .describe(
                file,
                new DeletionVector(
                    vector.required("of").asText(),
                    vector.required("offset").asLong(),
                    vector.required("length").asLong()));
      }
      files.add(file.build());
    }
    return files;
  }
}
