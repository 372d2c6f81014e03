package io.icefloe.nifi.scan.keyrange;

import io.icefloe.nifi.scan.plan.ListedFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.annotation.Nullable;

/**
 * Estimates how rows are spread over the keys, taking each file's rows to lie evenly between its
 * bounds, and cuts them into ranges of about as many rows each. No data file is opened, and the
 * order of the files makes no difference.
 */
public final class KeyDistribution {
  /**
   * How far a boundary may move, as a fraction of one range's rows, to fall in a gap between files.
   * A file that lies within one range gives one FlowFile and not two.
   */
  private static final double PULL_OF_A_GAP = 1 / 3.0;

  private final SplitKey key;
  private final NumberLine line;

  /** The stretches of the number line that hold rows, by the number of rows before each. */
  private final NavigableMap<Double, Stretch> stretches = new TreeMap<>();

  /** The first key after each gap between files, by the number of rows before that gap. */
  private final NavigableMap<Double, Object> gaps = new TreeMap<>();

  private double rows;

  public KeyDistribution(SplitKey key, List<ListedFile> files) {
    this.key = key;
    List<Object> known = new ArrayList<>();
    for (ListedFile file : files) {
      if (file.likelyKeys.lower != null && file.likelyKeys.upper != null) {
        known.add(file.likelyKeys.lower);
        known.add(file.likelyKeys.upper);
      }
    }
    this.line = NumberLine.of(key, known);
    sweep(edges(files));
  }

  /** At most {@code ranges - 1} keys in rising order, each the first of a range. */
  public List<Object> boundaries(int ranges) {
    NavigableSet<Object> boundaries = new TreeSet<>(key);
    for (int i = 1; i < ranges && !stretches.isEmpty(); i++) {
      double rank = rows * i / ranges;
      Map.Entry<Double, Object> gap = nearestGap(rank);
      if (gap != null && Math.abs(gap.getKey() - rank) <= PULL_OF_A_GAP * rows / ranges) {
        boundaries.add(gap.getValue());
        continue;
      }
      Map.Entry<Double, Stretch> stretch = stretches.floorEntry(rank);
      BigInteger position = stretch.getValue().after(rank - stretch.getKey());
      if (position.compareTo(stretches.firstEntry().getValue().start) > 0) {
        boundaries.add(line.key.apply(position));
      }
    }
    return new ArrayList<>(boundaries);
  }

  private NavigableMap<BigInteger, Edge> edges(List<ListedFile> files) {
    NavigableMap<BigInteger, Edge> edges = new TreeMap<>();
    for (ListedFile file : files) {
      Object lower = file.likelyKeys.lower;
      if (lower == null || file.likelyKeys.upper == null || file.rows <= 0) {
        continue;
      }
      BigInteger start = line.position.apply(lower);
      BigInteger end = line.position.apply(file.likelyKeys.upper).max(start).add(BigInteger.ONE);
      BigDecimal density =
          BigDecimal.valueOf(file.rows)
              .divide(new BigDecimal(end.subtract(start)), MathContext.DECIMAL64);
      Edge rising = edges.computeIfAbsent(start, position -> new Edge());
      rising.change = rising.change.add(density);
      rising.starting++;
      rising.leastKey = rising.leastKey == null ? lower : key.min(rising.leastKey, lower);
      Edge falling = edges.computeIfAbsent(end, position -> new Edge());
      falling.change = falling.change.subtract(density);
      falling.ending++;
    }
    return edges;
  }

  /**
   * Walks the edges in order, and fills in the stretches and gaps. Densities are summed as
   * BigDecimal, because in a double the rounding error of a dense file would swamp a sparse one.
   */
  private void sweep(NavigableMap<BigInteger, Edge> edges) {
    BigDecimal density = BigDecimal.ZERO;
    int open = 0;
    for (Map.Entry<BigInteger, Edge> entry : edges.entrySet()) {
      Edge edge = entry.getValue();
      if (open == edge.ending && edge.leastKey != null && rows > 0) {
        gaps.put(rows, edge.leastKey);
      }
      open += edge.starting - edge.ending;
      density = density.add(edge.change);
      if (open > 0) {
        BigInteger width = edges.higherKey(entry.getKey()).subtract(entry.getKey());
        stretches.put(rows, new Stretch(entry.getKey(), width, density));
        rows += density.multiply(new BigDecimal(width)).doubleValue();
      }
    }
  }

  private @Nullable Map.Entry<Double, Object> nearestGap(double rank) {
    Map.Entry<Double, Object> below = gaps.floorEntry(rank);
    Map.Entry<Double, Object> above = gaps.ceilingEntry(rank);
    if (below == null || above == null) {
      return below == null ? above : below;
    }
    return rank - below.getKey() <= above.getKey() - rank ? below : above;
  }

  /** A position on the number line where files start or end, and so the density of rows changes. */
  private static final class Edge {
    BigDecimal change = BigDecimal.ZERO;
    int starting;
    int ending;
    @Nullable Object leastKey;
  }

  /** The positions between two edges, which all have the same number of rows. */
  private static final class Stretch {
    final BigInteger start;
    final BigInteger width;
    final BigDecimal density;

    Stretch(BigInteger start, BigInteger width, BigDecimal density) {
      this.start = start;
      this.width = width;
      this.density = density;
    }

    BigInteger after(double rows) {
      BigInteger steps =
          BigDecimal.valueOf(rows).divide(density, 0, RoundingMode.HALF_UP).toBigInteger();
      return start.add(steps.min(width.subtract(BigInteger.ONE)));
    }
  }
}
