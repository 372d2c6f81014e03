package io.icefloe.nifi.processors.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.OnRowChanges;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.StartFrom;
import java.util.Map;
import java.util.TreeMap;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;

/** Evaluates {@link ScanProperties} into a {@link ScanRequest}. */
public final class ScanSettings {
  private ScanSettings() {}

  public static ScanMode mode(PropertyContext context) {
    return PropertyValues.choice(context, ScanProperties.MODE, ScanMode.class);
  }

  /**
   * Evaluates the properties that apply in the chosen mode. NiFi keeps the values of properties
   * that it hides, so those must not be read.
   */
  static ScanRequest request(PropertyContext context, Map<String, String> attributes) {
    ScanRequest request = new ScanRequest();
    request.namespace = PropertyValues.required(context, TableAddress.NAMESPACE, attributes);
    request.table = PropertyValues.required(context, TableAddress.TABLE, attributes);
    request.mode = mode(context);
    request.columns = PropertyValues.optional(context, ScanProperties.COLUMNS, attributes);
    request.filter = PropertyValues.optional(context, ScanProperties.FILTER, attributes);
    request.zone = PropertyValues.zone(context, ScanProperties.TIME_ZONE).getId();
    request.ref = PropertyValues.optional(context, ScanProperties.REF, attributes);
    request.splitKey = PropertyValues.optional(context, ScanProperties.SPLIT_KEY, attributes);
    if (request.splitKey != null) {
      request.splitCount = context.getProperty(ScanProperties.SPLIT_COUNT).asInteger();
    }
    if (context.getProperty(ScanProperties.SPLIT_SIZE).isSet()) {
      request.splitSize =
          context.getProperty(ScanProperties.SPLIT_SIZE).asDataSize(DataUnit.B).longValue();
    }
    if (request.mode == ScanMode.FULL) {
      String limit = PropertyValues.optional(context, ScanProperties.MAX_RECORDS, attributes);
      String id = PropertyValues.optional(context, ScanProperties.SNAPSHOT_ID, attributes);
      String time = PropertyValues.optional(context, ScanProperties.AS_OF_TIME, attributes);
      request.maxRecords = limit == null ? null : Numerals.maxRecords(limit);
      request.snapshotId = id == null ? null : Numerals.snapshotId(id);
      request.asOfMillis = time == null ? null : TimeText.epochMillis(time, request.zone());
      return request;
    }
    request.startFrom = PropertyValues.choice(context, ScanProperties.START_FROM, StartFrom.class);
    if (request.startFrom == StartFrom.SNAPSHOT) {
      request.startSnapshotId =
          Numerals.snapshotId(
              PropertyValues.required(context, ScanProperties.START_SNAPSHOT_ID, attributes));
    }
    if (request.mode == ScanMode.INCREMENTAL) {
      request.onRowChanges =
          PropertyValues.choice(context, ScanProperties.ON_ROW_CHANGES, OnRowChanges.class);
    }
    return request;
  }

  /**
   * A hash of the unevaluated properties that affect the output. An unfinished scan is resumed only
   * while this hash is the one that it began with.
   */
  static String digest(ProcessContext context) {
    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<PropertyDescriptor, String> entry : context.getProperties().entrySet()) {
      PropertyDescriptor property = entry.getKey();
      String value = entry.getValue();
      if (value != null
          && !value.equals(property.getDefaultValue())
          && !property.equals(ScanProperties.RUN_INTERVAL)
          && !OutputProperties.SPEED.contains(property)) {
        values.put(property.getName(), value);
      }
    }
    Hasher hasher = Hashing.sha256().newHasher();
    values.forEach((name, value) -> hasher.putString(name + '\0' + value + '\0', UTF_8));
    return hasher.hash().toString().substring(0, 32);
  }
}
