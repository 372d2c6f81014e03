package io.icefloe.nifi.scan.split;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.scan.FilePart;
import io.icefloe.nifi.scan.history.Change;
import java.util.List;

/** The least that a scan reads at a time: the live rows of part of a file, or a change to them. */
interface Piece {

  long length();

  List<Piece> split(long targetSize);

  List<FilePart> parts();

  JsonNode toJson();

  /** The live rows of a part. */
  final class Rows implements Piece {
    final FilePart part;

    Rows(FilePart part) {
      this.part = part;
    }

    @Override
    public long length() {
      return part.length();
    }

    @Override
    public List<Piece> split(long targetSize) {
      return part.split(targetSize).stream().map(Rows::new).collect(toList());
    }

    @Override
    public List<FilePart> parts() {
      return ImmutableList.of(part);
    }

    @Override
    public JsonNode toJson() {
      return part.toJson();
    }
  }

  /** Rows that one commit inserted or deleted. */
  final class Changed implements Piece {
    final Change change;

    Changed(Change change) {
      this.change = change;
    }

    @Override
    public long length() {
      return change.length();
    }

    @Override
    public List<Piece> split(long targetSize) {
      return change.split(targetSize).stream().map(Changed::new).collect(toList());
    }

    @Override
    public List<FilePart> parts() {
      return change.parts();
    }

    @Override
    public JsonNode toJson() {
      return change.toJson();
    }
  }
}
