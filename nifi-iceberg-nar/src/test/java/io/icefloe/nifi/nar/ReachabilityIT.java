package io.icefloe.nifi.nar;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The NAR leaves out much of what Hadoop and Hive depend on, and the unit tests run with more than
 * it has. This fails when code that the bundle can reach needs something that was left out.
 */
class ReachabilityIT {
  /** Classes whose code needs what the NAR lacks, and why that code never runs. */
  private static final Map<String, String> UNREACHABLE = unreachable();

  private static Map<String, Archive> jars;
  private static Bundle bundle;

  @BeforeAll
  static void read() throws IOException {
    jars = Archive.read(Archive.NAR).jars();
    bundle = new Bundle(jars.values(), Host.OLDEST);
  }

  @AfterAll
  static void free() {
    jars = null;
    bundle = null;
  }

  @Test
  void reachableCodeHasAllThatItNeedsOnTheOldestNiFi() {
    assertComplete(bundle);
  }

  @Test
  void reachableCodeHasAllThatItNeedsOnTheNewestNiFi() throws IOException {
    assertComplete(new Bundle(jars.values(), Host.NEWEST));
  }

  /** To verify a class, the JVM may load others that only its unreachable methods name. */
  @Test
  void reachableClassesPassTheJvmsVerifier() throws ClassNotFoundException {
    ClassLoader loader = bundle.classLoader();
    Set<String> reached = bundle.walk(UNREACHABLE.keySet()).initialized();
    Map<String, String> failures = new TreeMap<>();
    for (String name : reached) {
      try {
        // Asking for its fields links a class without running any of its code.
        Class.forName(name.replace('/', '.'), false, loader).getFields();
      } catch (LinkageError e) {
        failures.put(name, e.toString());
      }
    }

    assertThat(reached).contains("org/apache/hadoop/hdfs/DFSClient");
    assertThat(failures).isEmpty();
  }

  @Test
  @Tag("full")
  void everyExceptionIsStillNeeded() {
    assertThat(UNREACHABLE.keySet())
        .allSatisfy(
            exception -> {
              Set<String> others = new HashSet<>(UNREACHABLE.keySet());
              others.remove(exception);
              assertThat(bundle.walk(others).missing().keySet())
                  .as("What is missing without the exception for %s", exception)
                  .isNotEmpty();
            });
  }

  /** These are reached by a call, by a codec's class name, and by a class initializer. */
  @Test
  @Tag("full")
  void noticesLibrariesThatAreLeftOut() throws IOException {
    Map<String, Archive> fewer = new TreeMap<>(jars);
    fewer.keySet().removeIf(jar -> jar.matches("(xz|lz4-java|dnsjava)-.*"));

    assertThat(new Bundle(fewer.values(), Host.OLDEST).walk(UNREACHABLE.keySet()).missing())
        .containsKeys(
            "org/tukaani/xz/SingleXZInputStream",
            "net/jpountz/lz4/LZ4Factory",
            "org/xbill/DNS/ResolverConfig");
  }

  private static void assertComplete(Bundle installed) {
    Map<String, String> missing = installed.walk(UNREACHABLE.keySet()).missing();

    assertThat(missing.keySet())
        .as(
            "Bundle these, or say in UNREACHABLE why their user never runs:%n%s%n",
            missing.entrySet().stream()
                .map(need -> need.getKey() + " is needed by " + need.getValue())
                .collect(joining("\n")))
        .isEmpty();
  }

  private static Map<String, String> unreachable() {
    Map<String, String> classes = new HashMap<>();
    classes.put(
        "org/apache/hadoop/hdfs/web/WebHdfsFileSystem",
        "Needs Jersey and OkHttp. FileSystemCache refuses webhdfs://.");
    classes.put(
        "org/apache/hadoop/hdfs/web/SWebHdfsFileSystem",
        "Needs the same. FileSystemCache refuses swebhdfs://.");
    classes.put(
        "org/apache/hadoop/fs/sftp/SFTPFileSystem", "Needs JSch. FileSystemCache refuses sftp://.");
    classes.put(
        "org/apache/iceberg/aws/AwsClientFactories",
        "Needs the SDKs of other services. S3FileIO is always given its clients.");
    classes.put(
        "software/amazon/awssdk/http/auth/aws/crt/internal/signer/DefaultAwsCrtV4aHttpSigner",
        "Needs AWS's native library. It signs for multi-region access points, which are not supported.");
    classes.put(
        "software/amazon/awssdk/checksums/internal/ChecksumProvider",
        "Needs the same for checksums that are never asked for, and looks for it before each use.");
    if (Archive.IS_LATEST) {
      classes.put(
          "org/apache/iceberg/aws/s3/AnalyticsAcceleratorUtil",
          "Needs AWS's analytics accelerator. LatestIceberg refuses its property.");
      for (String codecs : List.of("Brotli", "CommonsCompress")) {
        classes.put(
            "org/apache/hc/client5/http/entity/compress/" + codecs + "CodecFactory",
            "Needs Brotli and others. The HTTP client asks only for the encodings whose library it finds.");
      }

    } else {
      classes.put(
          "org/apache/iceberg/parquet/ParquetAvro$FixedDecimalConversion",
          "Needs Commons Math. It is for Avro records, and Parquet is always given Iceberg's.");
    }
    return classes;
  }
}
