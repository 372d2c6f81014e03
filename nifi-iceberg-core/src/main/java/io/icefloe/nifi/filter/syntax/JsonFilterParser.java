package io.icefloe.nifi.filter.syntax;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.Operator;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Reads the filter tree of DataX-style job scripts. */
public final class JsonFilterParser {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final Pattern START =
      Pattern.compile("(?s)(?:\\s++|//[^\\n]*+|/\\*(?>.*?\\*/))*+\\{");

  private static final Pattern ESCAPED = Pattern.compile("(::+|\\$\\$+)" + SqlTokens.BINDING_NAME);
  private static final CharMatcher GAPS = CharMatcher.whitespace().or(CharMatcher.is('_'));

  private JsonFilterParser() {}

  public static boolean recognizes(String text) {
    return START.matcher(text).lookingAt();
  }

  public static ParsedFilter parse(String text) {
    return node(tree(text), "", 0);
  }

  /** The values that are written as text, which are the only ones that can be bindings. */
  public static List<Operand> operands(String text) {
    JsonNode tree = tree(text);
    List<Operand> operands = new ArrayList<>();
    for (JsonNode found :
        Iterables.concat(tree.findValues("threshold"), tree.findValues("escape"))) {
      for (JsonNode item : found.isArray() ? found : ImmutableList.of(found)) {
        if (item.isTextual()) {
          operands.add(value(item, ""));
        }
      }
    }
    return operands;
  }

  private static JsonNode tree(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      if (e instanceof StreamConstraintsException && e.getOriginalMessage().contains("depth")) {
        throw ParsedFilter.tooDeep();
      }
      JsonLocation at = e.getLocation() == null ? JsonLocation.NA : e.getLocation();
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter has a syntax error at line %d, column %d: %s.",
              at.getLineNr(),
              at.getColumnNr(),
              StringUtils.substringBefore(e.getOriginalMessage(), " (start marker")),
          e);
    }
  }

  private static ParsedFilter node(JsonNode node, String path, int depth) {
    if (!node.has("logicalType") && !node.has("sub")) {
      return predicate(node, path);
    }
    if (depth >= ParsedFilter.MAX_DEPTH) {
      throw ParsedFilter.tooDeep();
    }
    allowKeys(node, path, ImmutableList.of("logicalType", "sub"));
    JsonNode sub = node.path("sub");
    if (!sub.isArray() || sub.isEmpty()) {
      throw error(path, "\"sub\" must be an array of one or more conditions");
    }
    List<ParsedFilter> parts = new ArrayList<>();
    for (JsonNode part : sub) {
      parts.add(node(part, path + "/sub/" + parts.size(), depth + 1));
    }
    String logic = word(node, "logicalType", path);
    if (logic.equals("and")) {
      return ParsedFilter.and(parts);
    } else if (logic.equals("or")) {
      return ParsedFilter.or(parts);
    } else if (logic.equals("not") && parts.size() == 1) {
      return parts.get(0).negatedIf(true);
    }
    throw error(path, "\"logicalType\" must be \"and\", \"or\", or \"not\" with one condition");
  }

  private static ParsedFilter predicate(JsonNode node, String path) {
    allowKeys(node, path, ImmutableList.of("field", "operator", "threshold", "escape"));
    Operand field =
        Operand.column(Splitter.on('.').trimResults().splitToList(text(node, "field", path)));
    String operator = word(node, "operator", path);
    JsonNode threshold = node.path("threshold");
    Operator comparison = Operator.of(operator);
    if (comparison != null) {
      return ParsedFilter.compare(field, comparison, value(threshold, path));
    }
    boolean not = operator.startsWith("not") || operator.startsWith("isnot");
    Operand escape = node.has("escape") ? value(node.get("escape"), path) : null;
    switch (not ? StringUtils.replaceOnce(operator, "not", "") : operator) {
      case "isnull":
      case "null":
        return ParsedFilter.isNull(field).negatedIf(not);
      case "in":
        return ParsedFilter.in(field, values(threshold, path)).negatedIf(not);
      case "between":
        List<Operand> ends = values(threshold, path);
        if (ends.size() != 2) {
          throw error(path, "\"between\" needs a \"threshold\" of two values");
        }
        return ParsedFilter.between(field, ends.get(0), ends.get(1)).negatedIf(not);
      case "like":
      case "ilike":
        boolean ignoreCase = operator.endsWith("ilike");
        return ParsedFilter.like(field, value(threshold, path), escape, ignoreCase).negatedIf(not);
      default:
        throw error(
            path,
            node.get("operator")
                + " is no operator. Use =, !=, <, <=, >, >=, in, between, like, ilike, is null,"
                + " or one of those words with not");
    }
  }

  private static List<Operand> values(JsonNode array, String path) {
    if (!array.isArray() || array.isEmpty()) {
      throw error(path, "\"threshold\" must be an array of values, such as [1, 2]");
    }
    List<Operand> values = new ArrayList<>();
    array.forEach(item -> values.add(value(item, path)));
    return values;
  }

  private static Operand value(JsonNode value, String path) {
    String text = value.asText();
    if (value.isNull()) {
      throw error(path, "nothing compares with null. Use the operator \"is null\"");
    } else if (value.isNumber()) {
      return Operand.of(Kind.NUMBER, text);
    } else if (value.isBoolean()) {
      return Operand.of(Kind.BOOLEAN, text);
    } else if (!value.isTextual()) {
      throw error(path, "\"threshold\" must be a number, text, true or false");
    } else if (SqlTokens.BINDING.matcher(text).matches()) {
      return Operand.of(Kind.BINDING, text.substring(1));
    }
    return Operand.of(Kind.TEXT, ESCAPED.matcher(text).matches() ? text.substring(1) : text);
  }

  private static String word(JsonNode node, String key, String path) {
    return Ascii.toLowerCase(GAPS.removeFrom(text(node, key, path)));
  }

  private static String text(JsonNode node, String key, String path) {
    if (!node.path(key).isTextual()) {
      throw error(path, "\"" + key + "\" is missing, or is not text");
    }
    return node.get(key).asText();
  }

  /** Refuses unknown keys, so that a misspelt key cannot silently drop part of the filter. */
  private static void allowKeys(JsonNode node, String path, List<String> keys) {
    for (String key : ImmutableList.copyOf(node.fieldNames())) {
      if (!keys.contains(key)) {
        throw error(path, "the key \"" + key + "\" is not one of " + String.join(", ", keys));
      }
    }
  }

  private static Fault error(String path, String problem) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        String.format(
            "the filter has an error at %s: %s.", path.isEmpty() ? "its top" : path, problem));
  }
}
