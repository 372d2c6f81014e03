package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A place on the canvas, in a grid with room for a queue between any two neighbours. */
public final class Cell {
  static final int PROCESSOR_WIDTH = 352;
  static final int PROCESSOR_HEIGHT = 128;
  static final int FUNNEL_SIZE = 48;
  static final int PORT_WIDTH = 240;
  static final int PORT_HEIGHT = 48;
  static final int GROUP_WIDTH = 384;
  static final int GROUP_HEIGHT = 176;

  private static final int WIDTH = 640;
  private static final int HEIGHT = 216;

  /** From a processor's center to that of a funnel beside it. */
  private static final int ASIDE = 488;

  /**
   * The canvas opens with its palettes over whatever is leftmost, so a caption takes that place.
   */
  private static final int PALETTES = 440;

  private static final int CAPTION_WIDTH = PALETTES + ASIDE + (PROCESSOR_WIDTH + FUNNEL_SIZE) / 2;
  private static final int CAPTION_RISE = 40;
  private static final int LINE_HEIGHT = 17;

  private final int x;
  private final int row;
  private final int side;

  private Cell(int x, int row, int side) {
    this.x = x;
    this.row = row;
    this.side = side;
  }

  public static Cell at(int column, int row) {
    return new Cell(column * WIDTH, row, 1);
  }

  /** The same place, with {@link #beside} on its left instead of its right. */
  public Cell mirrored() {
    return new Cell(x, row, -side);
  }

  /** The place for a funnel that collects from this cell. */
  public Cell beside() {
    return new Cell(x + side * ASIDE, row, side);
  }

  int row() {
    return row;
  }

  /** Has lines to spare, as the canvas's breadcrumbs may cover its foot. */
  static void caption(ObjectNode label, int row, int lines) {
    label.put("width", CAPTION_WIDTH).put("height", (lines + 3) * LINE_HEIGHT);
    label.putObject("position").put("x", -PALETTES).put("y", row * HEIGHT - CAPTION_RISE);
  }

  void center(ObjectNode component, int width, int height) {
    component
        .putObject("position")
        .put("x", x + (PROCESSOR_WIDTH - width) / 2)
        .put("y", row * HEIGHT + (PROCESSOR_HEIGHT - height) / 2);
  }
}
