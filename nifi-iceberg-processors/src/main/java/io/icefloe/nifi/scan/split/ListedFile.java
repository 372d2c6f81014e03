package io.icefloe.nifi.scan.split;

import io.icefloe.nifi.scan.Piece;

/** A file to read, with the little that a plan keeps of its statistics. */
final class ListedFile {
  final Piece piece;
  final long rows;
  final KeyBounds keys;

  final KeyBounds likelyKeys;

  ListedFile(Piece piece, long rows, KeyBounds keys) {
    this(piece, rows, keys, keys);
  }

  ListedFile(Piece piece, long rows, KeyBounds keys, KeyBounds likelyKeys) {
    this.likelyKeys = likelyKeys;

    this.piece = piece;
    this.rows = rows;
    this.keys = keys;
  }
}
