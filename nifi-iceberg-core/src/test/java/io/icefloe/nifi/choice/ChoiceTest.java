package io.icefloe.nifi.choice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.junit.jupiter.api.Test;

class ChoiceTest {
  private enum Sample implements Choice {
    @Means("first")
    TWO_WORDS,
    @Means(value = "second", label = "MySQL")
    MYSQL {}
  }

  @Test
  void constantsBecomeAllowableValues() {
    var property = new PropertyDescriptor.Builder().name("p").allowableValues(Sample.class).build();

    assertThat(property.getAllowableValues())
        .extracting(
            AllowableValue::getValue,
            AllowableValue::getDisplayName,
            AllowableValue::getDescription)
        .containsExactly(
            tuple("TWO_WORDS", "Two words", "first"), tuple("MYSQL", "MySQL", "second"));
  }
}
