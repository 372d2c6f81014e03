package io.icefloe.nifi.api;

import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

/** Gives processors an Iceberg catalog that carries its own configuration and identity. */
@Tags({"iceberg", "catalog"})
@CapabilityDescription("Gives access to the tables of one Apache Iceberg catalog.")
public interface IcebergCatalogService extends ControllerService {

  /**
   * Returns the catalog, which the service owns and closes.
   *
   * <p>The catalog, its tables and their files act as the service's user on whichever thread calls
   * them. The catalog also implements {@code SupportsNamespaces}; each table it loads has {@code
   * TableOperations} of its own, and a {@code FileIO} that implements {@code
   * SupportsPrefixOperations}. That {@code FileIO} need not be Hadoop's. If it also implements
   * {@code SupportsBulkOperations}, files are deleted in bulk.
   *
   * <p>{@code TableOperations.commit(base, next)} must replace the table's metadata atomically, and
   * only while it is still {@code base}, however late the request arrives. Its outcome is read so:
   *
   * <ul>
   *   <li>It returns: the commit is applied.
   *   <li>It throws Iceberg's {@code CommitFailedException}: another writer came first. The commit
   *       is not applied and never will be, so it is tried again on the new version.
   *   <li>It throws Iceberg's {@code ValidationException}, {@code NoSuchTableException}, {@code
   *       BadRequestException}, {@code ForbiddenException} or {@code NotAuthorizedException}: the
   *       commit is not applied and never will be, so its files are deleted.
   *   <li>It throws anything else: the commit may be applied, now or later. Its files are kept, and
   *       the next try looks for it before it writes.
   * </ul>
   */
  Catalog catalog();
}
