package io.icefloe.nifi.convert.in.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Random;
import org.apache.iceberg.types.Types.DecimalType;
import org.junit.jupiter.api.Test;

class NumberConvertersTest {
  @Test
  void doubleOfUpToFifteenDigitsBecomesTheDecimalThatItSpells() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      long unscaled = random.nextLong(-999_999_999_999_999L, 999_999_999_999_999L);
      BigDecimal spelled = BigDecimal.valueOf(unscaled >> random.nextInt(50), random.nextInt(18));
      DecimalType type = DecimalType.of(38, spelled.scale() + random.nextInt(4));

      assertThat(NumberConverters.toDecimal(Double.valueOf(spelled.toString()), type))
          .isEqualTo(spelled.setScale(type.scale()));
    }
  }

  @Test
  void doubleNextToADecimalIsNotRoundedToIt() {
    for (double near : new double[] {Math.nextUp(19.99), Math.nextDown(0.07), Double.MIN_VALUE}) {
      assertThatThrownBy(() -> NumberConverters.toDecimal(near, DecimalType.of(10, 2)))
          .hasMessageContaining("more decimal places");
    }
  }
}
