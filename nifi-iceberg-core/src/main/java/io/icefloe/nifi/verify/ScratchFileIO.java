package io.icefloe.nifi.verify;

import java.io.File;
import java.io.IOException;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Keeps every file in one temporary folder, whatever its location says, so that a table's
 * properties cannot direct a trial write to real storage. Closing it deletes the folder.
 */
final class ScratchFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final File folder;

  ScratchFileIO() throws IOException {
    folder = java.nio.file.Files.createTempDirectory("iceberg-trial").toFile();
  }

  @Override
  public InputFile newInputFile(String location) {
    return Files.localInput(file(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return Files.localOutput(file(location));
  }

  @Override
  public void deleteFile(String location) {
    FileUtils.deleteQuietly(file(location));
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(folder);
  }

  private File file(String location) {
    return new File(folder, location.substring(location.lastIndexOf('/') + 1));
  }
}
