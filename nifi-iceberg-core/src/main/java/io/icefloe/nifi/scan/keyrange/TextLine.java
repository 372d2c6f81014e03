package io.icefloe.nifi.scan.keyrange;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Maps text to a mixed-radix number. The digits of each place are the characters that the known
 * keys have there, with the rest of their class (digits, capitals or small letters). So half way
 * from "id-0000" to "id-2000" is "id-1000". Counting in code points would put nearly every boundary
 * on text that no row has.
 */
final class TextLine {
  private static final int MAX_PLACES = 48;
  private static final int END = -1;
  private static final String[] CHARACTER_CLASSES = {
    "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
  };

  private final List<int[]> digits = new ArrayList<>();

  TextLine(List<Object> known) {
    List<NavigableSet<Integer>> seen = new ArrayList<>();
    int shortest = MAX_PLACES;
    for (Object key : known) {
      int[] characters = characters((String) key);
      shortest = Math.min(shortest, characters.length);
      for (int place = 0; place < characters.length; place++) {
        if (place == seen.size()) {
          seen.add(new TreeSet<>());
        }
        seen.get(place).add(characters[place]);
      }
    }
    for (NavigableSet<Integer> characters : seen) {
      for (String members : CHARACTER_CLASSES) {
        if (members.chars().anyMatch(characters::contains)) {
          members.chars().forEach(characters::add);
        }
      }
      if (digits.size() >= shortest) {
        characters.add(END);
      }
      digits.add(characters.stream().mapToInt(Integer::intValue).toArray());
    }
  }

  /** The position of one of the known keys. */
  BigInteger position(String key) {
    int[] characters = characters(key);
    BigInteger position = BigInteger.ZERO;
    for (int place = 0; place < digits.size(); place++) {
      int character = place < characters.length ? characters[place] : END;
      int digit = Arrays.binarySearch(digits.get(place), character);
      position = position.multiply(radix(place)).add(BigInteger.valueOf(digit));
    }
    return position;
  }

  String text(BigInteger position) {
    int[] characters = new int[digits.size()];
    int length = characters.length;
    BigInteger rest = position;
    for (int place = characters.length - 1; place >= 0; place--) {
      BigInteger[] divided = rest.divideAndRemainder(radix(place));
      rest = divided[0];
      characters[place] = digits.get(place)[divided[1].intValue()];
      if (characters[place] == END) {
        length = place;
      }
    }
    return new String(characters, 0, length);
  }

  private BigInteger radix(int place) {
    return BigInteger.valueOf(digits.get(place).length);
  }

  private static int[] characters(String key) {
    return key.codePoints().limit(MAX_PLACES).toArray();
  }
}
