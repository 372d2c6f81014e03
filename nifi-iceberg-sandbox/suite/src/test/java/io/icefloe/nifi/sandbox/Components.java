package io.icefloe.nifi.sandbox;

import com.google.common.collect.Streams;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;

/** The class names of the bundle's processors and services. */
public final class Components {
  private Components() {}

  public static List<String> declared() throws IOException {
    String services =
        Nar.UNDER_TEST == Nar.LATEST ? "nifi-iceberg-latest" : "nifi-iceberg-processors";
    List<String> names = new ArrayList<>(listed("nifi-iceberg-processors", Processor.class));
    names.addAll(listed(services, ControllerService.class));
    return names;
  }

  private static List<String> listed(String module, Class<?> kind) throws IOException {
    return Files.readAllLines(
        Checkout.root()
            .resolve(module + "/src/main/resources/META-INF/services/" + kind.getName()));
  }

  /** What the canvas lists. NiFi leaves out a component that it cannot load. */
  public static List<String> offeredBy(NiFi nifi) {
    return Stream.of("/flow/processor-types", "/flow/controller-service-types")
        .map(listing -> nifi.rest().get(listing))
        .flatMap(answer -> Streams.stream(answer.iterator().next()))
        .filter(type -> type.at("/bundle/artifact").asText().equals("nifi-iceberg-nar"))
        .map(type -> type.get("type").asText())
        .toList();
  }
}
