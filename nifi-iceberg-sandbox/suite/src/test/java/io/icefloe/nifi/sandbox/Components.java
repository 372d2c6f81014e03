package io.icefloe.nifi.sandbox;

import com.google.common.collect.Streams;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;

/** The class names of the bundle's processors and services. */
public final class Components {
  private Components() {}

  public static List<String> declared() throws IOException {
    Path services =
        Checkout.root().resolve("nifi-iceberg-processors/src/main/resources/META-INF/services");
    List<String> names = new ArrayList<>();
    for (Class<?> kind : List.of(Processor.class, ControllerService.class)) {
      names.addAll(Files.readAllLines(services.resolve(kind.getName())));
    }
    return names;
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
