package io.icefloe.nifi.verify;

import com.google.common.base.Throwables;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects the steps that NiFi's Verify button shows. */
public final class Checklist {
  private static final Logger LOG = LoggerFactory.getLogger(Checklist.class);

  /**
   * The words that a fault's sentence begins with. Any other first word may be the name of a table,
   * column or branch, whose case matters. So is one of these when "is" or "has" follows it.
   */
  private static final Pattern OPENING =
      Pattern.compile(
          "(?:it|that|there) |(?:an?|all|another|column|its|line|metastore|no|none|partition"
              + "|permission|rows|snapshots?|some|the|this|with) (?!is |has )");

  private final List<ConfigVerificationResult> results = new ArrayList<>();
  private final UnaryOperator<String> censor;

  public Checklist() {
    this(UnaryOperator.identity());
  }

  /** Passes all text that is shown or logged through {@code censor}, to hide sensitive values. */
  public Checklist(UnaryOperator<String> censor) {
    this.censor = censor;
  }

  /**
   * Runs a check, which returns what it found or throws what is wrong.
   *
   * @return whether it passed
   */
  public boolean step(String name, Callable<String> check) {
    try {
      add(name, Outcome.SUCCESSFUL, check.call());
      return true;
    } catch (Exception | Error e) {
      fail(name, e);
      return false;
    }
  }

  public void fail(String name, Throwable why) {
    LOG.info(
        "Verification step \"{}\" failed: {}",
        censor.apply(name),
        censor.apply(Throwables.getStackTraceAsString(why)));
    fail(name, String.valueOf(Fault.of(why).getMessage()));
  }

  public void fail(String name, String why) {
    add(name, Outcome.FAILED, why);
  }

  public void skip(String name, String why) {
    add(name, Outcome.SKIPPED, why);
  }

  /** Failed steps come first, because the canvas shows only three steps at a time. */
  public List<ConfigVerificationResult> results() {
    List<ConfigVerificationResult> sorted = new ArrayList<>(results);
    sorted.sort(Comparator.comparing(step -> step.getOutcome() != Outcome.FAILED));
    return sorted;
  }

  private void add(String name, Outcome outcome, String explanation) {
    results.add(
        new ConfigVerificationResult.Builder()
            .verificationStepName(censor.apply(name))
            .outcome(outcome)
            .explanation(asSentence(censor.apply(explanation)))
            .build());
  }

  /** A fault begins in lower case, because elsewhere it follows the table's name. */
  private static String asSentence(String text) {
    return OPENING.matcher(text).lookingAt() ? StringUtils.capitalize(text) : text;
  }
}
