package io.icefloe.nifi.error;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * What one kind of catalog or storage knows about its own failures. Each implementation is listed
 * in {@code META-INF/services}, so that this package need not know any client library.
 */
public interface ErrorRules {
  /** Rules that are tried before {@link CommonErrors}, the most specific first. */
  List<ErrorRule> specific();

  /** Rules that are tried only when no other has found a more telling cause. */
  default List<ErrorRule> general() {
    return ImmutableList.of();
  }

  /**
   * Text that names the type of a server's exception which {@code cause} stands for, or empty text.
   */
  default String remoteType(Throwable cause) {
    return "";
  }

  /** Whether the exception comes from a disk or the network, so that its message quotes no row. */
  default boolean isIoFailure(Throwable cause) {
    return false;
  }
}
