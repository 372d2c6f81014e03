package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.s3.S3Store;
import org.apache.nifi.controller.ControllerService;

/**
 * Storage that a catalog service reaches without Hadoop. NiFi needs an interface for one service to
 * refer to another; this one is internal.
 */
public interface StorageService extends ControllerService {
  /** Returns a store with connections of its own, which the caller releases. */
  S3Store open();
}
