package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.sandbox.SharedMetastore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.http.ssl.SSLContexts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class MetastoreTlsIT {
  private static final String PASSWORD = "only-for-this-test";

  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;

  private Path certificateFor(String name) throws Exception {
    Path store = folder.resolve(name.replace(':', '-') + ".p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process process =
        new ProcessBuilder(
                List.of(
                    keytool,
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=metastore",
                    "-ext",
                    "san=" + name,
                    "-keystore",
                    store.toString(),
                    "-storepass",
                    PASSWORD))
            .start();
    assertThat(process.waitFor()).isZero();
    return store;
  }

  private String verify(Path presented, Path trusted, String password) throws Exception {
    char[] secret = PASSWORD.toCharArray();
    var tls = SSLContexts.custom().loadKeyMaterial(presented.toFile(), secret, secret).build();
    try (var proxy = new MetastoreProxy(SharedMetastore.get(), tls.getServerSocketFactory())) {
      Map<String, String> properties = new HashMap<>();
      properties.put("hive-metastore-uri", proxy.uri());
      properties.put("hive.metastore.use.SSL", "true");
      properties.put("hive.metastore.truststore.path", trusted.toString());
      properties.put("hive.metastore.truststore.password", password);
      return services.verify(new HiveCatalogService(), properties).stream()
          .filter(step -> step.contains(" Metastore thrift://"))
          .findFirst()
          .orElseThrow();
    }
  }

  @Test
  void acceptsOnlyATrustedCertificateForThatHost() throws Exception {
    Path right = certificateFor("ip:127.0.0.1");
    Path other = certificateFor("dns:elsewhere.invalid");

    assertThat(verify(right, right, PASSWORD)).startsWith("SUCCESSFUL");
    assertThat(verify(right, other, PASSWORD)).startsWith("FAILED").contains("truststore.path");
    assertThat(verify(other, other, PASSWORD)).startsWith("FAILED").contains("127.0.0.1 found");
    assertThat(verify(right, right, "hunter2")).startsWith("FAILED").doesNotContain("hunter2");
  }
}
