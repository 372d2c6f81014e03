package io.icefloe.nifi.catalog.glue;

import io.icefloe.nifi.catalog.table.MetadataPointer;
import io.icefloe.nifi.catalog.table.PointerOperations;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.util.RetryDetector;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GlueException;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/**
 * One table's entry in Glue, which is replaced only while it has the version that was read.
 * Iceberg's own operations are not used, because after a lost reply or a 5xx status they can delete
 * the metadata file of a commit that Glue has applied.
 */
final class GlueOperations extends PointerOperations {
  private static final String POINTER = BaseMetastoreTableOperations.METADATA_LOCATION_PROP;
  private static final String TYPE = BaseMetastoreTableOperations.TABLE_TYPE_PROP;

  /** Iceberg's own code to list the columns as Athena expects them, which is not public. */
  private static final DynMethods.StaticMethod DESCRIBE =
      DynMethods.builder("setTableInputInformation")
          .hiddenImpl(
              "org.apache.iceberg.aws.glue.IcebergToGlueConverter",
              TableInput.Builder.class,
              TableMetadata.class,
              Table.class)
          .buildStatic();

  private final GlueClient glue;
  private final AwsProperties settings;
  private final String database;
  private final String name;

  GlueOperations(GlueClient glue, AwsProperties settings, FileIO io, TableIdentifier table) {
    super(io);
    this.glue = glue;
    this.settings = settings;
    this.database = table.namespace().toString();
    this.name = table.name();
  }

  private @Nullable Table entry() {
    try {
      return glue.getTable(
              request ->
                  request.catalogId(settings.glueCatalogId()).databaseName(database).name(name))
          .table();
    } catch (EntityNotFoundException missing) {
      return null;
    }
  }

  @Override
  protected @Nullable MetadataPointer locate() {
    return pointer(entry());
  }

  private static @Nullable MetadataPointer pointer(@Nullable Table entry) {
    if (entry == null) {
      return null;
    }
    String location = entry.parameters().get(POINTER);
    if (location == null || !"iceberg".equalsIgnoreCase(entry.parameters().get(TYPE))) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "Glue has a table or view of that name, but it is not an Iceberg table. Check the name, or migrate the table.");
    }
    return new MetadataPointer(location);
  }

  @Override
  protected void updatePointer(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file) {
    Table entry = entry();
    if (!Objects.equals(from, pointer(entry))) {
      throw new CommitFailedException("The table changed after it was read");
    }
    TableInput input = input(entry, next, file);
    String catalog = settings.glueCatalogId();
    if (entry == null) {
      send(
          watch ->
              glue.createTable(
                  request ->
                      request
                          .overrideConfiguration(watch)
                          .catalogId(catalog)
                          .databaseName(database)
                          .tableInput(input)));
    } else if (entry.versionId() == null) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "this Glue gives its tables no version, so a commit could erase another writer's. Check Glue Endpoint URL.");
    } else {
      send(
          watch ->
              glue.updateTable(
                  request ->
                      request
                          .overrideConfiguration(watch)
                          .catalogId(catalog)
                          .databaseName(database)
                          .tableInput(input)
                          .versionId(entry.versionId())
                          .skipArchive(settings.glueCatalogSkipArchive())));
    }
  }

  private TableInput input(@Nullable Table entry, TableMetadata next, String file) {
    TableInput.Builder input = TableInput.builder().name(name).tableType("EXTERNAL_TABLE");
    Map<String, String> parameters = new HashMap<>();
    if (entry != null) {
      input.owner(entry.owner());
      parameters.putAll(entry.parameters());
      parameters.put(
          BaseMetastoreTableOperations.PREVIOUS_METADATA_LOCATION_PROP,
          entry.parameters().get(POINTER));
    }
    parameters.put(TYPE, "ICEBERG");
    parameters.put(POINTER, file);
    DESCRIBE.invoke(input, next, entry);
    return input.parameters(parameters).build();
  }

  /**
   * A refusal counts only if the SDK sent the request once, since an earlier try may have been
   * applied.
   */
  private static void send(Consumer<AwsRequestOverrideConfiguration> request) {
    RetryDetector tries = new RetryDetector();
    try {
      request.accept(AwsRequestOverrideConfiguration.builder().addMetricPublisher(tries).build());
    } catch (RuntimeException | Error e) {
      if (tries.retried()
          || !(e instanceof GlueException refusal)
          || refusal.statusCode() >= 500
          || "OperationTimeoutException".equals(refusal.awsErrorDetails().errorCode())) {
        throw new CommitStateUnknownException(e);
      }
      if (e instanceof ConcurrentModificationException || e instanceof AlreadyExistsException) {
        throw new CommitFailedException(e, "The table changed after it was read");
      }
      throw Fault.of(e);
    }
  }
}
