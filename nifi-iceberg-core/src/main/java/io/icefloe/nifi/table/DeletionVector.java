package io.icefloe.nifi.table;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;

/**
 * Where a deletion vector is. A vector is format 3's position delete: one bitmap of all the deleted
 * rows of one data file. One Puffin file holds the vectors of many data files.
 */
public final class DeletionVector {
  /** The location of the data file whose rows it deletes. */
  public final String dataFile;

  /** The vector's place in its Puffin file, in bytes. */
  public final long offset;

  public final long length;

  public DeletionVector(String dataFile, long offset, long length) {
    this.dataFile = dataFile;
    this.offset = offset;
    this.length = length;
  }

  public static boolean is(ContentFile<?> file) {
    return file.format().name().equals("PUFFIN");
  }

  /** The vector that a delete file stands for. {@link #is} must hold for it. */
  public static DeletionVector of(DeleteFile file) {
    return IcebergLibrary.INSTANCE.format3().deletionVector(file);
  }

  /**
   * What tells any delete file from every other. Its path alone does not, as vectors share theirs.
   */
  public static String identity(DeleteFile file) {
    return is(file) ? file.path() + "#" + of(file).offset : file.path().toString();
  }
}
