package io.icefloe.nifi.table;

import com.google.common.collect.AbstractIterator;
import io.icefloe.nifi.io.AvroBlock;
import io.icefloe.nifi.io.AvroContainer;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.InMemoryFile;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The Avro file of a manifest or manifest list, read into memory and checked. Avro's own reader
 * treats a truncated or undecodable block as the end of the file, so the files listed in it would
 * seem to be gone. {@code DamagedFilesTest} covers truncated manifests and lists.
 */
final class ManifestAvro {
  /** The block sizes, in bytes, at which Avro's writers start a new block by default. */
  private static final int[] FULL_BLOCKS = {16_000, 64_000};

  /** A generous limit on how far the last entry of a full block can run past that size. */
  private static final int LARGEST_ENTRY = 1000;

  private final CheckedFile file;

  private final byte[] content;
  private final AvroContainer container;
  private long records;

  ManifestAvro(CheckedFile file) {
    this.file = file;
    this.content = file.readAll();
    try {
      this.container = new AvroContainer(new ByteArrayInputStream(content), content.length);
      while (container.skipBlock()) {
        records += container.blockRecords();
      }
    } catch (EOFException e) {
      throw file.damaged("is cut short, so the files that it lists are unknown");
    } catch (IOException | RuntimeException e) {
      throw file.explain(e);
    }
  }

  String header(String key) {
    return container.header(key);
  }

  /**
   * Whether the file may have been truncated between two blocks. That is possible if it has no
   * blocks or its last block is full, since a writer starts another only then.
   */
  boolean mayHaveHadMoreBlocks() {
    int last = 0;
    try {
      AvroContainer blocks = new AvroContainer(new ByteArrayInputStream(content), content.length);
      for (AvroBlock block = blocks.nextBlock(); block != null; block = blocks.nextBlock()) {
        last = block.remaining();
      }
    } catch (IOException e) {
      throw file.explain(e);
    }
    int size = last;
    return size == 0
        || Arrays.stream(FULL_BLOCKS).anyMatch(full -> size >= full && size < full + LARGEST_ENTRY);
  }

  /**
   * The schema in the header has no checksum, and fields are found by their ids. A damaged id would
   * make an optional field, such as a sequence number, read as its default.
   */
  ManifestAvro requireFieldIds(StructType expected) {
    try {
      requireFieldIds(IcebergLibrary.INSTANCE.parseAvroSchema(container.schemaJson()), expected);
    } catch (RuntimeException e) {
      throw file.explain(e);
    }
    return this;
  }

  private void requireFieldIds(org.apache.avro.Schema stored, StructType expected) {
    for (org.apache.avro.Schema.Field field : stored.getFields()) {
      NestedField known = expected.field(field.name());
      if (known == null) {
        continue;
      }
      if (!String.valueOf(field.getObjectProp("field-id")).equals("" + known.fieldId())) {
        throw file.damaged("has a wrong id for its field " + field.name());
      }
      if (known.type().isStructType()
          && field.schema().getType() == org.apache.avro.Schema.Type.RECORD) {
        requireFieldIds(field.schema(), known.type().asStructType());
      }
    }
  }

  InMemoryFile content() {
    return new InMemoryFile(file.location(), content);
  }

  /**
   * Decodes the records as they are asked for, and throws at the end unless there were as many as
   * the blocks state.
   *
   * @param settings says what to project, and into which classes
   * @param copy takes from a record what the caller needs, as the record may be used again
   * @param atEnd makes the caller's own checks, once all records have been seen
   */
  <R, T> Iterator<T> records(
      UnaryOperator<Avro.ReadBuilder> settings, Function<R, T> copy, Runnable atEnd) {
    return new AbstractIterator<T>() {
      private @Nullable Iterator<R> decoded;
      private long seen;

      @Override
      protected @Nullable T computeNext() {
        try {
          if (decoded == null) {
            Avro.ReadBuilder reader =
                Avro.read(content()).classLoader(DataFile.class.getClassLoader());
            decoded = settings.apply(reader).<R>build().iterator();
          }
          if (decoded.hasNext()) {
            seen++;
            return copy.apply(decoded.next());
          }
        } catch (RuntimeException | OutOfMemoryError e) {
          throw file.explain(e);
        }
        if (seen != records) {
          throw file.damaged("has " + records + " entries, of which only " + seen + " can be read");
        }
        atEnd.run();
        return endOfData();
      }
    };
  }
}
