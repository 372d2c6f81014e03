package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's old rows, in which Debezium has filled the columns that were not logged. */
class InputReplicaIdentityTest {
  private static final String ROW =
      """
      'type':'struct','fields':[{'type':'int32','optional':false,'field':'id'},
        {'type':'int32','optional':false,'field':'code'},
        {'type':'int32','optional':false,'default':5,'field':'rank'},
        {'type':'string','optional':true,'default':'new','field':'note'}]
      """;

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void keyByCode() {
    rig = new InputRig(folder).json().table("id int; code int; rank int; note string");
    rig.upsert("code", "DEBEZIUM");
  }

  @ParameterizedTest
  @ValueSource(strings = {"code", "rank", "code, rank"})
  void deleteWhoseKeyWasNotLoggedIsRefused(String key) {
    rig.set("key-columns", key);

    assertThat(rig.put(delete("postgresql", "{'id':7,'code':0,'rank':5,'note':'new'}")).error())
        .contains("did not log", "Key Columns", "REPLICA IDENTITY FULL");
  }

  @Test
  void unwrappedDeleteIsRefusedToo() {
    String event = "{'schema':{%s},'payload':{'id':7,'code':0,'rank':5,'__deleted':'true'}}";

    assertThat(rig.put(event.formatted(ROW)).error()).contains("column code: 0 may be");
  }

  @Test
  void avroSchemaShowsItToo() {
    var schema =
        InputRig.avroSchema(
            """
            {'name':'id','type':'int'},{'name':'code','type':'int'},
            {'name':'note','type':['null','string']},{'name':'__op','type':'string'}
            """);
    schema.addProp("connect.name", "shop.Value");
    var event = new GenericRecordBuilder(schema).set("id", 7).set("code", 0).set("__op", "d");
    var partial = List.of(event.set("note", null).build());
    var whole = List.of(event.set("note", "a").build());
    rig.avroReader();

    assertThat(rig.put(InputRig.avroFile(schema, CodecFactory.nullCodec(), partial)).error())
        .contains("did not log");
    assertThat(rig.put(InputRig.avroFile(schema, CodecFactory.nullCodec(), whole)).ok().changes())
        .containsExactly("-[null, 0, null, null]");
  }

  @Test
  void updateWhoseOldKeyWasNotLoggedDeletesNoOtherRow() {
    String update =
        "'op':'u','before':{'id':7,'code':0,'rank':5},'after':{'id':8,'code':%s,'rank':1,'note':'a'}";

    assertThat(rig.put(event("postgresql", update.formatted(3))).error()).contains("did not log");
    assertThat(rig.changes(event("postgresql", update.formatted(0))))
        .containsExactly("+[8, 0, 1, a]");
  }

  @Test
  void realKeyOfZeroIsDeleted() {
    String onlyTheKey = delete("postgresql", "{'id':0,'code':0,'rank':5,'note':'new'}");
    String wholeRow = delete("postgresql", "{'id':7,'code':0,'rank':1,'note':'a'}");
    String otherSource = delete("mysql", "{'id':7,'code':0,'rank':1,'note':null}");

    for (String event : List.of(onlyTheKey, wholeRow, otherSource)) {
      assertThat(rig.changes(event)).containsExactly("-[null, 0, null, null]");
    }
  }

  @Test
  void fillerIsNoSequenceValue() {
    rig.set("key-columns", "id", "sequence-column", "code");

    assertThat(rig.changes(delete("postgresql", "{'id':7,'code':0,'rank':5,'note':'new'}")))
        .containsExactly("-[7, null, null, null]");
    assertThat(rig.changes("{'op':'d','before':{'id':7,'code':0,'rank':0,'note':null}}"))
        .containsExactly("-[7, null, null, null]");
    assertThat(rig.changes(delete("postgresql", "{'id':7,'code':0,'rank':1,'note':'a'}")))
        .containsExactly("-[7, 0, null, null]");
  }

  private static String delete(String connector, String before) {
    return event(connector, "'op':'d','before':" + before);
  }

  private static String event(String connector, String fields) {
    return """
        {'schema':{'type':'struct','fields':[{'field':'after',%s}]},
         'payload':{'source':{'connector':'%s'},%s}}
        """
        .formatted(ROW, connector, fields);
  }
}
