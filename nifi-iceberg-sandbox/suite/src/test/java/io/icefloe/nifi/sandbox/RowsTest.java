package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest {
  @Test
  void noticesALostRowAndADoubledOne() {
    List<List<Object>> expected = List.of(List.of(1), List.of(2));
    List<List<Object>> actual = List.of(List.of(1), List.of(1));

    assertThatThrownBy(() -> Rows.requireSame("t", expected, actual))
        .hasMessage("t is wrong. Missing: 1, such as [[2]]. Surplus: 1, such as [[1]].");
  }
}
