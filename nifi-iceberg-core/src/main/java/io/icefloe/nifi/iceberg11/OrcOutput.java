package io.icefloe.nifi.iceberg11;

import io.icefloe.nifi.io.OrcInput;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Lets Iceberg 1.1.0 write ORC to any storage. Its ORC writer ignores the stream of a file that is
 * not Hadoop's and opens the location itself, so it is given a Hadoop file system that holds just
 * that file.
 */
final class OrcOutput extends OrcInput {
  private final OutputFile file;

  private OrcOutput(OutputFile file) {
    super(file.toInputFile());
    this.file = file;
  }

  static OutputFile of(OutputFile file) {
    return file instanceof HadoopOutputFile
        ? file
        : HadoopOutputFile.fromLocation(file.location(), new OrcOutput(file));
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress) {
    return new FSDataOutputStream(file.create(), null);
  }

  @Override
  public short getDefaultReplication(Path path) {
    return 1;
  }

  @Override
  public FileStatus getFileStatus(Path path) {
    return new FileStatus(file.toInputFile().getLength(), false, 1, 0, 0, path);
  }
}
