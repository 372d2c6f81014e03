package io.icefloe.nifi.iceberg11;

import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.util.SerializableSupplier;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.services.s3.DelegatingS3Client;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Iceberg 1.1.0's S3 storage, without two faults that later releases have mended. It downloads the
 * whole rest of an object when a stream is closed or moved, and it keeps the name of every upload's
 * temporary file in memory until the JVM exits.
 */
final class MendedS3FileIO extends S3FileIO {
  private static final long serialVersionUID = 1L;

  private final SerializableSupplier<S3Client> client;
  private final AwsProperties properties;

  MendedS3FileIO(SerializableSupplier<S3Client> client, AwsProperties properties) {
    super(() -> new AbortingClient(client.get()), properties);
    this.client = client;
    this.properties = properties;
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        if (toInputFile().exists()) {
          throw new AlreadyExistsException("%s already exists", location);
        }
        return createOrOverwrite();
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return new S3Upload(client.get(), location, properties);
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  /** Drops the connection of a download that is closed before its end. */
  private static final class AbortingClient extends DelegatingS3Client {
    AbortingClient(S3Client client) {
      super(client);
    }

    @Override
    public <T> T getObject(
        GetObjectRequest request, ResponseTransformer<GetObjectResponse, T> transformer) {
      ResponseInputStream<GetObjectResponse> body =
          super.getObject(request, ResponseTransformer.toInputStream());
      InputStream aborting =
          new ProxyInputStream(body) {
            @Override
            public void close() throws IOException {
              try {
                if (body.read() == -1) {
                  body.close();
                }
              } finally {
                // This does nothing to a connection that has gone back to the pool.
                body.abort();
              }
            }
          };
      try {
        return transformer.transform(body.response(), AbortableInputStream.create(aborting, body));
      } catch (Exception e) {
        body.abort();
        throw Fault.of(e);
      }
    }
  }
}
