package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.nifi.util.MockProcessContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HadoopSettingsTest {
  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;

  private String site(String name, String... pairs) throws IOException {
    StringBuilder xml = new StringBuilder("<configuration>");
    for (int i = 0; i < pairs.length; i += 2) {
      xml.append(
          "<property><name>%s</name><value>%s</value></property>"
              .formatted(pairs[i], pairs[i + 1]));
    }
    return Files.writeString(folder.resolve(name), xml + "</configuration>").toString();
  }

  private static Configuration configuration(Map<String, String> properties) {
    var context = new MockProcessContext(new HiveCatalogService());
    properties.forEach(context::setProperty);
    return HadoopSettings.configuration(context, context.getProperties().keySet());
  }

  private String problems(Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.put("hive-metastore-uri", "thrift://127.0.0.1:1");
    return services.problems(new HiveCatalogService(), properties);
  }

  @Test
  void namedPropertiesBeatDynamicOnesWhichBeatSiteFiles() throws IOException {
    String address = "dfs.namenode.rpc-address.mycluster.nn1";
    site("core-site.xml", "a", "core", "b", "core", "c", "core");
    site("hdfs-site.xml", "b", "hdfs", "c", "hdfs", address, "site:1");

    Configuration conf =
        configuration(
            Map.of(
                "hadoop-config-resources",
                " " + folder + " ,",
                "c",
                " dynamic ",
                address,
                "dynamic:1",
                "hdfs-nameservice",
                "hdfs://mycluster/",
                "hdfs-namenodes",
                "hdfs://one:9000; two"));

    assertThat(conf.get("a") + conf.get("b") + conf.get("c")).isEqualTo("corehdfsdynamic");
    assertThat(conf.get(address)).isEqualTo("one:9000");
    assertThat(conf.get("dfs.namenode.rpc-address.mycluster.nn2")).isEqualTo("two:8020");
    assertThat(conf.get("fs.defaultFS")).isEqualTo("hdfs://mycluster");
  }

  @Test
  void explainsASiteFileThatCannotBeUsed() throws IOException {
    String broken = Files.writeString(folder.resolve("page.xml"), "<configuration><pro").toString();

    assertThat(problems(Map.of("hadoop-config-resources", folder + "/nowhere.xml")))
        .contains("nowhere.xml does not exist");
    assertThat(problems(Map.of("hadoop-config-resources", broken)))
        .contains("page.xml is not Hadoop configuration XML");
    assertThat(problems(Map.of("hadoop-config-resources", folder.toString())))
        .contains("holds no *-site.xml");
  }

  @ParameterizedTest
  @CsvSource({
    "hadoop.security.authentication, KERBEROS",
    "hive.metastore.sasl.enabled, true",
    "metastore.sasl.enabled, true"
  })
  void siteFilesThatWantKerberosNeedAUserService(String key, String value) throws IOException {
    assertThat(problems(Map.of("hadoop-config-resources", site("a-site.xml", key, value))))
        .contains("Set Kerberos User Service");
  }

  @Test
  void aMalformedSiteFileIsNotQuoted() throws IOException {
    String file = site("hive-site.xml", "javax.jdo.option.ConnectionPassword", "\nx&hunter2;");

    assertThat(problems(Map.of("hadoop-config-resources", file)))
        .contains("see line 2")
        .doesNotContain("hunter2");
  }

  @Test
  void explainsAnIncompleteNameservice() {
    assertThat(problems(Map.of("hdfs-nameservice", "mycluster"))).contains("Set both or neither");
    assertThat(problems(Map.of("hdfs-nameservice", "a:8020", "hdfs-namenodes", "a")))
        .contains("takes one name");
    assertThat(problems(Map.of("hdfs-nameservice", "c", "hdfs-namenodes", "a:port")))
        .contains("not a host and an RPC port");
    assertThat(problems(Map.of("dfs.nameservices", "c", "dfs.ha.namenodes.c", "nn1")))
        .contains("Add the property dfs.namenode.rpc-address.c.nn1");
  }

  @ParameterizedTest
  @CsvSource({
    "~/tables, does not expand ~",
    "file://data/tables, three slashes",
    "jdbc:hive2://a, not a folder"
  })
  void explainsAWarehouseThatWouldLandElsewhere(String typed, String problem) {
    assertThat(services.problems(new HadoopCatalogService(), Map.of("warehouse-path", typed)))
        .contains(problem);
  }

  @Test
  void settingsDoNotTravelWithATablesFiles() {
    var properties = Map.of("warehouse-path", folder.toString(), "some.password", "hunter2");
    var table =
        services
            .enable(new HadoopCatalogService(), properties)
            .createTable(Orders.NAME, Orders.SCHEMA);

    var file = (HadoopInputFile) table.io().newInputFile(table.location());

    assertThat(file.getConf().get("some.password")).isNull();
  }
}
