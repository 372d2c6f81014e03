package io.icefloe.nifi.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import java.io.EOFException;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetastoreSettingsTest {
  private final Configuration conf = new Configuration(false);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "thrift://a:9083,thrift://b_2:9083",
        " THRIFT://a:9083/ ;\n thrift://b_2 ,",
        "a b_2:9083"
      })
  void readsUrisAsPeopleTypeThem(String typed) {
    conf.set(MetastoreSettings.URIS, typed);

    assertThat(new MetastoreSettings(conf).addresses()).hasToString("[a:9083, b_2:9083]");
  }

  @Test
  void readsAStandaloneMetastoresKeys() {
    conf.set("metastore.thrift.uris", "thrift://a:1");
    MetastoreSettings.resolveAliases(conf);

    assertThat(new MetastoreSettings(conf).addresses()).hasToString("[a:1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"soon", "0", "-5s"})
  void refusesATimeoutThatIsNone(String typed) {
    conf.set(MetastoreSettings.URIS, "a");
    conf.set(MetastoreSettings.TIMEOUT, typed);

    assertThatThrownBy(() -> MetastoreSettings.check(conf))
        .hasMessageStartingWith(MetastoreSettings.TIMEOUT + " is not a duration");
  }

  @Test
  void refusesAnotherCatalogOfTheMetastore() {
    conf.set(MetastoreSettings.URIS, "a");
    conf.set("metastore.catalog.default", "spark");

    assertThatThrownBy(() -> MetastoreSettings.check(conf))
        .hasMessageContaining("metastore.catalog.default");
  }

  @Test
  void aFailureOnHiveServer2sPortSaysSo() {
    conf.set(MetastoreSettings.URIS, "a:10000");
    var connector = new MetastoreConnector(new MetastoreSettings(conf), HadoopUser.simple("etl"));

    assertThat(connector.explain(HostAndPort.fromString("a:10000"), new EOFException()))
        .hasMessageContaining("looks like HiveServer2");
  }
}
