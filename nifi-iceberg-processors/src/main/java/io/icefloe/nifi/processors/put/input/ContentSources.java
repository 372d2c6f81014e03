package io.icefloe.nifi.processors.put.input;

import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.in.ContentKind;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.source.RecordSources;
import io.icefloe.nifi.convert.in.source.WithoutDefaults;
import io.icefloe.nifi.convert.in.text.TextSources;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.write.parquet.ParquetSource;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.serialization.RecordReaderFactory;

/** Opens a FlowFile's records, through the Record Reader or else in the built-in Content Format. */
final class ContentSources {
  private final ProcessContext context;
  private final @Nullable ContentFormat format;
  private final RecordSources readers;
  private final boolean partial;

  ContentSources(ProcessContext context, ComponentLog log) {
    this.context = context;
    this.format = ContentProperties.format(context);
    this.partial = new PutSettings(context, log).isPartial();
    this.readers =
        new RecordSources(
            context
                .getProperty(InputProperties.READER)
                .asControllerService(RecordReaderFactory.class),
            log);
  }

  /** Whether the content is built-in CSV or JSON, whose types show only when all of it is read. */
  boolean isText() {
    return format == ContentFormat.CSV || format == ContentFormat.JSON;
  }

  boolean isParquet() {
    return format == ContentFormat.PARQUET;
  }

  /**
   * Opens the content.
   *
   * @param enough tells whether the first JSON record's names will do, without those of the others
   */
  RecordSource open(
      ProcessSession session, FlowFile flowFile, StructType table, Predicate<RawSchema> enough) {
    if (flowFile instanceof RoutePart) {
      return ((RoutePart) flowFile).open(table);
    }
    Supplier<InputStream> content = () -> session.read(flowFile);
    if (format == null || flowFile.getSize() == 0) {
      RecordSource source =
          readers.open(content, flowFile.getSize(), flowFile.getAttributes(), table);
      return partial ? new WithoutDefaults(source) : source;
    }
    if (format == ContentFormat.AVRO) {
      return avro(content, flowFile, table);
    }
    String head = ContentKind.head(content);
    ContentKind.refuseOthers(head, format);
    if (format == ContentFormat.CSV) {
      return TextSources.csv(
          content.get(),
          head,
          charset(),
          ContentProperties.CSV.dialect(context),
          context.getProperty(ContentProperties.SKIP_LINES).asInteger(),
          table);
    }
    return format == ContentFormat.JSON
        ? TextSources.json(content, head, charset(), enough)
        : ParquetSource.open(content, flowFile.getSize(), head);
  }

  /** Avro checks its own first bytes, so a good FlowFile is spared being opened twice. */
  private RecordSource avro(Supplier<InputStream> content, FlowFile flowFile, StructType table) {
    try {
      return readers.open(content, flowFile.getSize(), flowFile.getAttributes(), table);
    } catch (Fault unreadable) {
      ContentKind.refuseOthers(ContentKind.head(content), ContentFormat.AVRO);
      throw unreadable;
    }
  }

  private Charset charset() {
    return ContentProperties.charset(
        context.getProperty(ContentProperties.CHARACTER_SET).getValue());
  }
}
