package io.icefloe.nifi.verify;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Keeps every file in one temporary folder, whatever its location says, so that a table's
 * properties cannot lead a trial to real storage. Closing it deletes the folder. Its files are
 * Hadoop's, because Iceberg 1.1.0 writes ORC to no others.
 */
final class ScratchFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient FileSystem disk = new Disk();
  private final File folder;

  ScratchFileIO() throws IOException {
    disk.initialize(URI.create("file:///"), new Configuration(false));
    folder = Files.createTempDirectory("iceberg-trial").toFile();
  }

  @Override
  public InputFile newInputFile(String location) {
    return HadoopInputFile.fromPath(new Path(file(location).toURI()), disk);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return HadoopOutputFile.fromPath(new Path(file(location).toURI()), disk);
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

  private static final class Disk extends RawLocalFileSystem {
    /** Hadoop would start a chmod process for each file, and the folder is private anyway. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}
  }
}
