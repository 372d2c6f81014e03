package io.icefloe.nifi.iceberg11;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.s3.S3RequestUtil;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.io.PositionOutputStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.Tagging;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/**
 * Uploads an object as Iceberg's own stream does and under the same properties, one part at a time
 * through a temporary file. See {@link MendedS3FileIO} for why that stream will not do.
 */
final class S3Upload extends PositionOutputStream {
  private final S3Client client;
  private final String bucket;
  private final String key;
  private final AwsProperties properties;
  private final Path part;
  private final MessageDigest digest = DigestUtils.getMd5Digest();
  private final List<CompletedPart> uploaded = new ArrayList<>();
  private OutputStream out;
  private long position;
  private int partLength;
  private @Nullable String uploadId;
  private boolean closed;

  S3Upload(S3Client client, String location, AwsProperties properties) {
    String[] names = StringUtils.substringAfter(location, "://").split("/", 2);
    this.client = client;
    this.bucket = properties.s3BucketToAccessPointMapping().getOrDefault(names[0], names[0]);
    this.key = names[1];
    this.properties = properties;
    try {
      Path folder = Paths.get(properties.s3fileIoStagingDirectory());
      FileUtils.forceMkdir(folder.toFile());
      this.part = Files.createTempFile(folder, "s3fileio-", ".tmp");
      this.out = new BufferedOutputStream(Files.newOutputStream(part));
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to make a temporary file for " + location, e);
    }
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (partLength == properties.s3FileIoMultiPartSize()) {
        out.close();
        uploadPart();
        out = new BufferedOutputStream(Files.newOutputStream(part));
        partLength = 0;
      }
      int count = Math.min(length - done, properties.s3FileIoMultiPartSize() - partLength);
      out.write(bytes, offset + done, count);
      digest.update(bytes, offset + done, count);
      done += count;
      partLength += count;
      position += count;
    }
  }

  private void uploadPart() {
    if (uploadId == null) {
      CreateMultipartUploadRequest.Builder start =
          CreateMultipartUploadRequest.builder()
              .bucket(bucket)
              .key(key)
              .acl(properties.s3FileIoAcl());
      tags().ifPresent(start::tagging);
      uploadId =
          client
              .createMultipartUpload(
                  encrypted(CreateMultipartUploadRequest.Builder.class, start).build())
              .uploadId();
    }
    int number = uploaded.size() + 1;
    UploadPartRequest.Builder request =
        UploadPartRequest.builder()
            .bucket(bucket)
            .key(key)
            .uploadId(uploadId)
            .partNumber(number)
            .contentMD5(checksum());
    String tag =
        client
            .uploadPart(
                encrypted(UploadPartRequest.Builder.class, request).build(),
                RequestBody.fromFile(part))
            .eTag();
    uploaded.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    // The upload is abandoned unless it was completed, or its parts would stay and be charged for.
    try (Closeable cleanUp = this::abandon) {
      out.close();
      if (uploadId == null) {
        PutObjectRequest.Builder request =
            PutObjectRequest.builder()
                .bucket(bucket)
                .key(key)
                .acl(properties.s3FileIoAcl())
                .contentMD5(checksum());
        tags().ifPresent(request::tagging);
        client.putObject(
            encrypted(PutObjectRequest.Builder.class, request).build(), RequestBody.fromFile(part));
      } else {
        uploadPart();
        client.completeMultipartUpload(
            request ->
                request
                    .bucket(bucket)
                    .key(key)
                    .uploadId(uploadId)
                    .multipartUpload(all -> all.parts(uploaded)));
        uploadId = null;
      }
    }
  }

  private void abandon() throws IOException {
    Files.deleteIfExists(part);
    if (uploadId != null) {
      client.abortMultipartUpload(request -> request.bucket(bucket).key(key).uploadId(uploadId));
    }
  }

  /** The checksum of what was written since the last call, if the properties ask for one. */
  private @Nullable String checksum() {
    return properties.isS3ChecksumEnabled()
        ? Base64.getEncoder().encodeToString(digest.digest())
        : null;
  }

  private Optional<Tagging> tags() {
    return Optional.of(properties.s3WriteTags())
        .filter(tags -> !tags.isEmpty())
        .map(tags -> Tagging.builder().tagSet(tags).build());
  }

  /** Applies the {@code s3.sse.*} properties with Iceberg's own code, which is not public. */
  private <T> T encrypted(Class<T> kind, T request) {
    DynMethods.builder("configureEncryption")
        .hiddenImpl(S3RequestUtil.class, AwsProperties.class, kind)
        .buildStatic()
        .invoke(properties, request);
    return request;
  }
}
