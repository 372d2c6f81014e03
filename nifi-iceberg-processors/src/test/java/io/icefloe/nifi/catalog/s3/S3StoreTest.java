package io.icefloe.nifi.catalog.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SeekableInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3StoreTest {
  private static final String FILE = FakeS3.BUCKET + "file";

  @RegisterExtension final Services services = new Services();
  private FakeS3 s3;
  private S3Store store;

  @BeforeEach
  void start() throws IOException {
    s3 = new FakeS3();
    store = open(s3.properties());
  }

  @AfterEach
  void stop() {
    store.release();
    s3.close();
  }

  private S3Store open(Map<String, String> properties) {
    S3StorageService service = services.add(new S3StorageService(), properties);
    services.runner().enableControllerService(service);
    return service.open();
  }

  private void reopen(Map<String, String> more) {
    Map<String, String> properties = s3.properties();
    properties.putAll(more);
    store.release();
    store = open(properties);
  }

  private byte[] stored(int length) {
    byte[] content = new byte[length];
    new Random(length).nextBytes(content);
    s3.objects.put("file", content);
    return content;
  }

  private String lastHeader(String name) {
    return Iterables.getLast(s3.requests).getRequestHeaders().getFirst(name);
  }

  @Test
  void aDownloadThatIsCutShortGoesOnWhereItStopped() {
    byte[] content = stored(100_000);
    s3.cutAfter = 9_999;

    assertThat(Storage.read(store, FILE)).isEqualTo(content);
    assertThat(s3.requests).hasSize(11);
  }

  @Test
  void aDownloadThatGetsNowhereIsAnOutageAndNotDamage() {
    stored(100);
    s3.cutAfter = 0;

    assertThat(
            Fault.of(catchThrowable(() -> new CheckedFile(store, FILE, 100).readAll()))
                .isTemporary())
        .isTrue();
  }

  @Test
  void theEndOfAnObjectIsItsEndFromAnywhere() throws IOException {
    byte[] content = stored(10);
    try (SeekableInputStream in = store.newInputFile(FILE).newStream()) {
      assertThat(in.readAllBytes()).isEqualTo(content);
      assertThat(in.getPos()).isEqualTo(10);
      in.seek(9);
      assertThat(in.readAllBytes()).containsExactly(content[9]);
    }
    Storage.write(store, FILE + "-empty", new byte[0]);
    assertThat(Storage.read(store, FILE + "-empty")).isEmpty();
  }

  @Test
  void closingEarlyDoesNotDownloadTheRest() throws IOException {
    stored(64 << 20);

    try (InputStream in = store.newInputFile(FILE).newStream()) {
      assertThat(in.readNBytes(10)).hasSize(10);
    }

    assertThat(s3.bytesSent).hasValueLessThan(32 << 20);
  }

  @Test
  void aMissingObjectIsMissingHoweverItIsAskedFor() {
    assertThat(store.newInputFile(FILE).exists()).isFalse();
    assertThatThrownBy(() -> store.newInputFile(FILE).getLength()).matches(Storage::isMissing);
    assertThatThrownBy(() -> Storage.read(store, FILE)).matches(Storage::isMissing);
  }

  @Test
  void anUploadThatFailedFailsAtEveryClose() throws IOException {
    OutputStream out = store.newOutputFile(FILE).create();
    out.write(1);
    s3.refuse(request -> true, 503, "SlowDown");

    assertThatThrownBy(out::close).isInstanceOf(IOException.class);
    s3.recover();
    assertThatThrownBy(out::close).isInstanceOf(IOException.class);
    assertThat(s3.objects).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "503, SlowDown, true, busy or failing",
    "500, InternalError, true, busy or failing",
    "429, TooManyRequests, true, busy or failing",
    "400, KMS.ThrottlingException, true, busy or failing",
    "403, QuotaExceeded, true, is full",
    "501, NotImplemented, false, lacks a feature",
    "400, ExpiredToken, true, have expired",
    "403, RequestTimeTooSkewed, true, clock",
    "403, InvalidAccessKeyId, false, refused the keys",
    "403, SignatureDoesNotMatch, false, refused the keys",
    "403, AccessDenied, false, denied access",
    "404, NoSuchBucket, false, bucket does not exist",
    "400, AuthorizationHeaderMalformed, false, Client Region",
    "301, PermanentRedirect, false, Client Region",
    "400, KMS.NotFoundException, false, refused a request"
  })
  void everyKindOfRequestGivesTheSameReasonForARefusal(
      int status, String code, boolean temporary, String words) {
    stored(10);
    s3.refuse(request -> true, status, code);

    assertThat(
            List.<Runnable>of(
                () -> Storage.read(store, FILE),
                () -> store.newInputFile(FILE).getLength(),
                () -> Storage.write(store, FILE + 2, new byte[1]),
                () -> Storage.list(store, FILE),
                () -> store.deleteFile(FILE)))
        .map(call -> catchThrowable(call::run))
        .noneMatch(Storage::isMissing)
        .map(Fault::of)
        .allSatisfy(fault -> assertThat(fault).hasMessageContaining(words))
        .map(Fault::isTemporary)
        .containsOnly(temporary);
  }

  @Test
  void aStoreThatIsDownOrReleasedIsWaitedFor() {
    s3.close();
    assertThat(Fault.of(catchThrowable(() -> Storage.read(store, FILE))).isTemporary()).isTrue();

    var file = store.newInputFile(FILE);
    store.release();
    assertThat(Fault.of(catchThrowable(file::getLength)).isTemporary()).isTrue();
    assertThat(Fault.of(catchThrowable(() -> store.newInputFile(FILE))).isTemporary()).isTrue();
  }

  @Test
  void aFolderIsListedWithoutItsMarkersAndDeletedInOneRequest() {
    List.of("a/", "a/1", "a/b/2", "ab").forEach(key -> s3.objects.put(key, new byte[0]));

    assertThat(Storage.list(store, FakeS3.BUCKET + "a"))
        .map(FileInfo::location)
        .containsExactly("s3://lake/a/1", "s3://lake/a/b/2");
    s3.requests.clear();
    store.deletePrefix(FakeS3.BUCKET + "a/");

    assertThat(s3.objects).containsOnlyKeys("a/", "ab");
    assertThat(s3.requests)
        .map(request -> request.getRequestMethod())
        .containsExactly("GET", "POST");
  }

  @Test
  void aBulkDeleteThatFailsGivesItsReason() {
    stored(1);
    s3.refuse(request -> !request.getRequestMethod().equals("GET"), 503, "SlowDown");

    assertThat(
            Fault.of(catchThrowable(() -> store.deletePrefix(FakeS3.BUCKET + "f"))).isTemporary())
        .isTrue();
  }

  @Test
  void aKeyWithAHashSignNeverStandsForAnother() {
    stored(1);

    Storage.discard(store, List.of(FILE + "#old"));

    assertThat(s3.objects).containsOnlyKeys("file");
  }

  @Test
  void uploadsCarryAChecksumAndIcebergsOwnSettings() {
    reopen(
        Map.of(
            "s3.sse.type",
            "kms",
            "s3.sse.key",
            "k",
            "s3.acl",
            "bucket-owner-full-control",
            "s3.write.tags.team",
            "etl"));

    Storage.write(store, FILE, new byte[] {1, 2, 3});

    assertThat(s3.objects.get("file")).containsExactly(1, 2, 3);
    assertThat(
            List.of(
                "Content-MD5",
                "x-amz-server-side-encryption-aws-kms-key-id",
                "x-amz-acl",
                "x-amz-tagging"))
        .map(this::lastHeader)
        .containsExactly("Uonfc331cyb83SJZevsfrA==", "k", "bucket-owner-full-control", "team=etl");
  }

  @Test
  void aRoleIsAssumedAtTheStoresOwnAddress() {
    reopen(Map.of("s3-assume-role-arn", "arn:aws:iam::1:role/etl", "s3-region", " EU-West-1 "));

    Storage.write(store, FILE, new byte[1]);

    assertThat(lastHeader("Authorization")).contains("Credential=role-id/", "/eu-west-1/s3/");
  }

  @Test
  void theDefaultChainIgnoresKeysThatAreHidden() {
    reopen(Map.of("s3-authentication", "DEFAULT_CHAIN"));
    System.setProperty("aws.accessKeyId", "chain-id");
    System.setProperty("aws.secretAccessKey", "chain-secret");
    try {
      Storage.write(store, FILE, new byte[1]);
    } finally {
      System.clearProperty("aws.accessKeyId");
      System.clearProperty("aws.secretAccessKey");
    }

    assertThat(lastHeader("Authorization")).contains("Credential=chain-id/");
  }

  @ParameterizedTest
  @CsvSource({
    "s3-endpoint, minio:9000, is not an address",
    "s3-endpoint, http://me:the-secret@127.0.0.1, is not an address",
    "s3-region, EU (Ireland), a region's code",
    "s3.access-key-id, x, set Access Key ID",
    "fs.s3a.endpoint, x, Hadoop's S3 driver",
    "s3.retry.num-retries, many, takes a whole number",
    "s3.multipart.part-size-bytes, 5, 5 MB",
    "s3.sse.type, custom, SSE-C"
  })
  void validationNamesAMistakeWithoutARequestOrASecret(String name, String value, String words) {
    Map<String, String> properties = s3.properties();
    properties.put(name, value);

    assertThat(services.problems(new S3StorageService(), properties))
        .contains(words)
        .doesNotContain("the-secret");
    assertThat(s3.requests).isEmpty();
  }

  @Test
  void verifyTellsRefusedKeysFromKeysThatMayNotListBuckets() {
    assertThat(services.verify(new S3StorageService(), s3.properties()))
        .singleElement()
        .asString()
        .contains("SUCCESSFUL", "accepts the keys");
    s3.refuse(request -> true, 403, "AccessDenied");
    assertThat(services.verify(new S3StorageService(), s3.properties()))
        .singleElement()
        .asString()
        .contains("SUCCESSFUL", "may not list");
    s3.refuse(request -> true, 403, "SignatureDoesNotMatch");
    assertThat(services.verify(new S3StorageService(), s3.properties()))
        .singleElement()
        .asString()
        .contains("FAILED", "Secret Access Key");
  }
}
