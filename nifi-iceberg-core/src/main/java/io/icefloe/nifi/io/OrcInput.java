package io.icefloe.nifi.io;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Adapts an Iceberg input file for ORC, which reads only through a Hadoop file system. This file
 * system opens that one file, whatever path it is given.
 */
public class OrcInput extends FilterFileSystem {
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private final InputFile file;

  public OrcInput(InputFile file) {
    this.file = file;
  }

  @Override
  public Configuration getConf() {
    return NO_SETTINGS;
  }

  @Override
  public FSDataInputStream open(Path unused, int bufferSize) {
    SeekableInputStream in = file.newStream();
    return new FSDataInputStream(
        new FSInputStream() {
          @Override
          public void seek(long position) throws IOException {
            in.seek(position);
          }

          @Override
          public long getPos() throws IOException {
            return in.getPos();
          }

          @Override
          public boolean seekToNewSource(long position) {
            return false;
          }

          @Override
          public int read() throws IOException {
            return in.read();
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            return in.read(into, offset, length);
          }

          @Override
          public void close() throws IOException {
            in.close();
          }
        });
  }
}
