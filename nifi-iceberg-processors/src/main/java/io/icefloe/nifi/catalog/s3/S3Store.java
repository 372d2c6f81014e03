package io.icefloe.nifi.catalog.s3;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.SerializableSupplier;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * One catalog service's S3 storage. Iceberg's {@link S3FileIO} does the work. This class makes its
 * failures as certain and as telling as those of HDFS: see {@link S3Input} and {@link S3Output}.
 */
public final class S3Store implements FileIO, SupportsPrefixOperations, SupportsBulkOperations {
  private static final long serialVersionUID = 1L;

  private final transient S3Settings settings;
  private final transient AwsClients aws;
  private final SerializableSupplier<S3Client> client;
  private final S3FileIO files;

  /** Connects to nothing until a file is used. */
  public S3Store(S3Settings settings) {
    this(settings, new AwsClients(settings), ImmutableMap.of(), client -> client);
  }

  private S3Store(
      S3Settings settings,
      AwsClients aws,
      Map<String, String> config,
      UnaryOperator<S3Client> signing) {
    this.settings = settings;
    this.aws = aws;
    S3Address address = settings.address.completedBy(config);
    this.client = () -> signing.apply(aws.s3(address));
    Map<String, String> properties =
        new HashMap<>(
            Maps.filterKeys(
                config, key -> StringUtils.startsWithAny(key, "s3.sse.", "s3.acl", "s3.write.")));
    properties.putAll(settings.properties);
    try {
      files = IcebergLibrary.INSTANCE.newS3FileIO(client, properties);
    } catch (IllegalArgumentException | NullPointerException e) {
      // Iceberg reports a missing encryption key with a NullPointerException.
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "Iceberg does not allow a dynamic property (" + Fault.describe(e) + ").",
          e);
    }
  }

  /** Whether files can be reached only through {@link #forTable}. */
  public boolean takesVendedKeys() {
    return settings.vended;
  }

  /**
   * The store of one table of a REST catalog. It shares this one's connections, and needs no
   * release.
   *
   * @param config what the catalog has sent with the table. The Storage Service's own settings win.
   * @param signing gives a client the table's keys
   */
  public S3Store forTable(Map<String, String> config, UnaryOperator<S3Client> signing) {
    return new S3Store(settings, aws, config, signing);
  }

  public AwsClients aws() {
    return aws;
  }

  public static boolean serves(String location) {
    return StringUtils.equalsAnyIgnoreCase(
            StringUtils.substringBefore(location, "://"), "s3", "s3a", "s3n")
        && location.contains("://");
  }

  /** Iceberg keeps the client, and after its release would fail in words that look permanent. */
  private S3FileIO files() {
    aws.requireOpen();
    return files;
  }

  /** Iceberg cuts a key at either sign, and would then read, overwrite or delete another object. */
  private static String checked(String location) {
    if (StringUtils.containsAny(location, '?', '#')) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "Iceberg cannot reach " + location + ", which has ? or # in its key. Rename or move it.");
    }
    return location;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new S3Input(files().newInputFile(checked(location)));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return length > 0
        ? new S3Input(files().newInputFile(checked(location), length))
        : newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new S3Output(files().newOutputFile(checked(location)));
  }

  @Override
  public void deleteFile(String location) {
    files().deleteFile(checked(location));
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    files().deleteFiles(Iterables.transform(locations, S3Store::checked));
  }

  /** Leaves out the empty objects by which other programs mark folders. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return Iterables.filter(
        files().listPrefix(checked(prefix)), file -> !file.location().endsWith("/"));
  }

  @Override
  public void deletePrefix(String prefix) {
    List<String> all =
        ImmutableList.copyOf(Iterables.transform(listPrefix(prefix), FileInfo::location));
    if (!Storage.deleteInBulk(this, all)) {
      all.forEach(this::deleteFile);
    }
  }

  /** A step of Verify, which needs no bucket. */
  public String checkKeys() {
    try {
      return "The store accepts the keys. They can see "
          + client.get().listBuckets().buckets().size()
          + " of its buckets.";
    } catch (S3Exception e) {
      if (!"AccessDenied".equals(S3Errors.code(e))) {
        throw e;
      }
      return "The store answers, but the keys may not list its buckets. Verify the catalog service, which tries its warehouse.";
    }
  }

  /** A step of Verify, which lists one object. */
  public String checkFolder(String location) {
    String bucket = StringUtils.substringBefore(StringUtils.substringAfter(location, "://"), "/");
    String folder = StringUtils.strip(StringUtils.substringAfter(location, "://" + bucket), "/");
    boolean empty =
        client
            .get()
            .listObjectsV2(
                request ->
                    request
                        .bucket(bucket)
                        .prefix(folder.isEmpty() ? null : folder + "/")
                        .maxKeys(1))
            .contents()
            .isEmpty();
    return "The bucket "
        + bucket
        + " can be listed, and has "
        + (empty ? "nothing yet" : "objects")
        + " under "
        + location
        + ".";
  }

  /** Does nothing: all tables share this object, and only its owner may {@link #release} it. */
  @Override
  public void close() {}

  public void release() {
    files.close();
    aws.close();
  }
}
