package io.icefloe.nifi.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChecklistTest {
  @ParameterizedTest
  @CsvSource({
    "the table does not exist., The table does not exist.",
    "there is no column x., There is no column x.",
    "a rollback needs a FlowFile., A rollback needs a FlowFile.",
    "snapshot 7 has expired., Snapshot 7 has expired."
  })
  void failedStepBeginsWithACapital(String fault, String shown) {
    assertThat(shown(fault)).isEqualTo(shown);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sales.orders: the table does not exist.",
        "id is part of the key.",
        "a is a list, which cannot be compared.",
        "theme is a tag, which cannot be written to.",
        "main has no snapshot yet."
      })
  void nameKeepsItsCase(String fault) {
    assertThat(shown(fault)).isEqualTo(fault);
  }

  private static String shown(String fault) {
    Checklist checklist = new Checklist();
    checklist.fail("Table", Fault.permanent(ErrorCode.BAD_SETTING, fault));
    return checklist.results().get(0).getExplanation();
  }
}
