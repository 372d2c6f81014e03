package io.icefloe.nifi.reference;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.MockValidationContext;
import org.junit.jupiter.api.Test;

class DisplayNamesTest {
  @Test
  void everyPropertyIsRefusedUnderTheNameThatTheCanvasShows() {
    List<String> refused = new ArrayList<>();
    for (Component component : Component.all()) {
      var context = new MockValidationContext(new MockProcessContext(component.instance()));
      for (PropertyDescriptor property : component.properties()) {
        if (isCheckedByNifi(property)) {
          continue;
        }
        for (String value : List.of("", " ", "-1", "((", "a b 'c")) {
          ValidationResult result = property.validate(value, context);
          if (!result.isValid()) {
            refused.add(property.getDisplayName());
            assertThat(result.getSubject())
                .as(component.name())
                .isEqualTo(property.getDisplayName());
            assertThat(result.getExplanation()).doesNotStartWith(property.getName() + " ");
            if (property.getName().contains("-")) {
              assertThat(result.toString()).doesNotContain(property.getName());
            }
          }
        }
      }
    }
    assertThat(refused)
        .contains("Table Name", "Time Zone", "Rewrite Threads", "Hive Metastore URI");
  }

  /** NiFi checks these before any validator, in final classes that use the stored name. */
  private static boolean isCheckedByNifi(PropertyDescriptor property) {
    return !Component.values(property).isEmpty()
        || property.getControllerServiceDefinition() != null;
  }
}
