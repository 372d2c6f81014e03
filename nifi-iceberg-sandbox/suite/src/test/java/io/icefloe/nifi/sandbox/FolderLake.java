package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Service;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hadoop.HadoopCatalog;

/** Tables in a folder, which need no server. */
public record FolderLake(String uri) implements Lake {
  @Override
  public Lake start() {
    return this;
  }

  @Override
  public Service catalogService(Flow flow) {
    return flow.service("Folder", Kind.HADOOP_CATALOG).set("warehouse-path", uri);
  }

  @Override
  public Catalog catalog() {
    return new HadoopCatalog(new Configuration(), uri);
  }

  @Override
  public void close() {}
}
