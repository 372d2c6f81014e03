package io.icefloe.nifi.reference;

import java.lang.annotation.Annotation;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperties;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.ReadsAttributes;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.Relationship;

/** A processor or service of the bundle, as NiFi finds and sees it. */
record Component(ConfigurableComponent instance) {
  static List<Component> all() {
    return Stream.concat(load(Processor.class), load(ControllerService.class)).toList();
  }

  private static Stream<Component> load(Class<? extends ConfigurableComponent> kind) {
    return ServiceLoader.load(kind).stream()
        .filter(provider -> provider.type().getName().startsWith("io.icefloe"))
        .map(provider -> new Component(provider.get()))
        .sorted(Comparator.comparing(Component::name));
  }

  static List<AllowableValue> values(PropertyDescriptor property) {
    return property.getAllowableValues() == null ? List.of() : property.getAllowableValues();
  }

  String name() {
    return instance.getClass().getSimpleName();
  }

  String description() {
    return instance.getClass().getAnnotation(CapabilityDescription.class).value();
  }

  List<PropertyDescriptor> properties() {
    return instance.getPropertyDescriptors();
  }

  List<Relationship> relationships() {
    if (!(instance instanceof Processor processor)) {
      return List.of();
    }
    // PutIceberg has one relationship only while it allows bad records.
    properties().stream()
        .filter(property -> property.getName().equals("max-invalid-records"))
        .forEach(limit -> processor.onPropertyModified(limit, null, "1"));
    return processor.getRelationships().stream().sorted().toList();
  }

  List<DynamicProperty> dynamicProperties() {
    return annotations(DynamicProperty.class, DynamicProperties.class, DynamicProperties::value);
  }

  List<ReadsAttribute> reads() {
    return annotations(ReadsAttribute.class, ReadsAttributes.class, ReadsAttributes::value);
  }

  List<WritesAttribute> writes() {
    return annotations(WritesAttribute.class, WritesAttributes.class, WritesAttributes::value);
  }

  private <A extends Annotation, L extends Annotation> List<A> annotations(
      Class<A> single, Class<L> list, Function<L, A[]> items) {
    Class<?> type = instance.getClass();
    return Stream.concat(
            Stream.ofNullable(type.getAnnotation(single)),
            Stream.ofNullable(type.getAnnotation(list)).map(items).flatMap(Stream::of))
        .toList();
  }
}
