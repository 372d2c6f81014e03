package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A place on the canvas, in a grid with room for a queue between any two neighbours. */
public final class Cell {
  static final int PROCESSOR_WIDTH = 352;
  static final int PROCESSOR_HEIGHT = 128;
  static final int FUNNEL_SIZE = 48;

  private static final int WIDTH = 640;
  private static final int HEIGHT = 240;
  private static final int LINE_HEIGHT = 18;

  /** The canvas's palettes cover what lies left of this. */
  private static final int MARGIN = 400;

  private final int column;
  private final int row;

  private Cell(int column, int row) {
    this.column = column;
    this.row = row;
  }

  public static Cell at(int column, int row) {
    return new Cell(column, row);
  }

  public Cell right() {
    return at(column + 1, row);
  }

  static void above(ObjectNode label, int lines) {
    int height = (lines + 1) * LINE_HEIGHT;
    label.put("width", WIDTH + PROCESSOR_WIDTH).put("height", height);
    label.putObject("position").put("x", MARGIN).put("y", -height);
  }

  void center(ObjectNode component, int width, int height) {
    component
        .putObject("position")
        .put("x", MARGIN + column * WIDTH + (PROCESSOR_WIDTH - width) / 2)
        .put("y", row * HEIGHT + (HEIGHT - height) / 2);
  }
}
