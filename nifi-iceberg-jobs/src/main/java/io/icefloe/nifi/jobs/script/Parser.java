package io.icefloe.nifi.jobs.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/** Reads the loose JSON that scripts are written in. */
final class Parser {
  private static final int MAX_BYTES = 2 << 20;
  private static final int MAX_DEPTH = 100;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private static final Pattern OPENS =
      Pattern.compile("(?s)(?:\\s++|(?://|#)[^\\r\\n]*+|/\\*(?>.*?\\*/))*+[{\\[]");

  /** Jackson's advice is for programmers, and the token that it quotes may be a password. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(?s) \\((start marker|for |from ).*|: enable `.*|(?<=^Unrecognized token).*");

  private final JsonParser json;
  private final Findings findings;

  private Parser(JsonParser json, Findings findings) {
    this.json = json;
    this.findings = findings;
  }

  static Node parse(InputStream in, Findings findings) throws IOException, Refused {
    String text = text(in);
    try (JsonParser json =
        JSON.createParser(OPENS.matcher(text).lookingAt() ? text : "{" + text + "\n}")) {
      return new Parser(json, findings).document();
    }
  }

  private static String text(InputStream in) throws IOException, Refused {
    byte[] bytes = new byte[MAX_BYTES + 1];
    int size = 0;
    for (int n; size < bytes.length && (n = in.read(bytes, size, bytes.length - size)) > 0; ) {
      size += n;
    }
    if (size > MAX_BYTES) {
      throw new Refused("the file is over 2 MB, the limit for a job script.");
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, size)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new Refused("the file is not UTF-8 text. Save it with that encoding.", e);
    }
  }

  private Node document() throws IOException, Refused {
    try {
      json.nextToken();
      Node root = value(null, "");
      if (json.nextToken() != null) {
        throw new Refused(syntaxError("there is more after the closing brace"));
      }
      return root;
    } catch (StreamConstraintsException e) {
      throw new Refused(
          syntaxError("nesting is limited to " + MAX_DEPTH + " levels, and numbers to 1000 digits"),
          e);
    } catch (JsonProcessingException e) {
      String what = NOISE.matcher(e.getOriginalMessage()).replaceFirst("");
      boolean unquoted = what.equals("Unrecognized token");
      throw new Refused(syntaxError(unquoted ? "text and variables need quotes" : what), e);
    }
  }

  private String syntaxError(String what) {
    return "line " + json.currentLocation().getLineNr() + ": cannot read the JSON: " + what + ".";
  }

  private Node value(@Nullable Node parent, String key) throws IOException {
    JsonToken token = json.currentToken();
    String text = token.isStructStart() || token == JsonToken.VALUE_NULL ? "" : json.getText();
    Node node =
        new Node(findings, parent, key, json.currentTokenLocation().getLineNr(), token, text);
    if (token == JsonToken.START_OBJECT) {
      for (String name; (name = json.nextFieldName()) != null; ) {
        json.nextToken();
        node.add(value(node, name));
      }
    } else if (token == JsonToken.START_ARRAY) {
      for (int index = 0; json.nextToken() != JsonToken.END_ARRAY; index++) {
        node.add(value(node, Integer.toString(index)));
      }
    }
    return node;
  }
}
