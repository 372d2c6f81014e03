package io.icefloe.nifi.catalog;

import com.google.common.reflect.Reflection;
import java.util.concurrent.Callable;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ControllerService;

/** Makes one of NiFi's services of which the bundle calls only one method. */
public final class StandIn {
  private StandIn() {}

  public static <S extends ControllerService> S of(
      Class<S> type, String method, Callable<?> answer) {
    ControllerService plain = new AbstractControllerService() {};
    return Reflection.newProxy(
        type,
        (proxy, called, arguments) ->
            called.getName().equals(method) ? answer.call() : called.invoke(plain, arguments));
  }
}
