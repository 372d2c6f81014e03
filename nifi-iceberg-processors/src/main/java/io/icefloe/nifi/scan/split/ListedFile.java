package io.icefloe.nifi.scan.split;

import io.icefloe.nifi.scan.Piece;

/** A file to read, with the little that a plan keeps of its statistics. */
final class ListedFile {
  final Piece piece;
  final long rows;
  final KeyBounds keys;

  ListedFile(Piece piece, long rows, KeyBounds keys) {
    this.piece = piece;
    this.rows = rows;
    this.keys = keys;
  }
}
