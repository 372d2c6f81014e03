package io.icefloe.nifi.catalog.hive;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.protocol.TSet;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TMemoryBuffer;

/**
 * A Thrift value as it was on the wire, including fields that the bundled Hive classes do not know.
 * {@link WholeEntry} uses it to send those fields back unchanged.
 */
final class ThriftValue {
  private final Writer writer;
  private final byte type;

  /** A struct's fields by number; empty for any other type. */
  private final SortedMap<Short, ThriftValue> fields = new TreeMap<>();

  private interface Writer {
    void write(TProtocol out) throws TException;
  }

  private ThriftValue(byte type, Writer writer) {
    this.type = type;
    this.writer = writer;
  }

  static ThriftValue of(TBase<?, ?> struct) throws TException {
    TProtocol buffer = buffer();
    struct.write(buffer);
    return read(buffer, TType.STRUCT);
  }

  static ThriftValue read(TProtocol in, byte type) throws TException {
    if (type != TType.STRUCT) {
      return new ThriftValue(type, copy(in, type));
    }
    ThriftValue struct = new ThriftValue(type, out -> {});
    in.readStructBegin();
    for (TField field = in.readFieldBegin();
        field.type != TType.STOP;
        field = in.readFieldBegin()) {
      struct.fields.put(field.id, read(in, field.type));
      in.readFieldEnd();
    }
    in.readStructEnd();
    return struct;
  }

  /** Fills a generated class, which passes over the fields that it does not know. */
  <T extends TBase<?, ?>> T into(T struct) throws TException {
    TProtocol buffer = buffer();
    write(buffer);
    struct.read(buffer);
    return struct;
  }

  ThriftValue field(int number) {
    return requireNonNull(fields.get((short) number));
  }

  /**
   * Adds to this struct, and to those in it, the fields that {@code whole} has and {@code known}
   * lacks.
   */
  void addUnknown(ThriftValue whole, ThriftValue known) {
    whole.fields.forEach(
        (number, value) -> {
          ThriftValue understood = known.fields.get(number);
          ThriftValue own = fields.get(number);
          if (understood == null) {
            fields.put(number, value);
          } else if (own != null) {
            own.addUnknown(value, understood);
          }
        });
  }

  void write(TProtocol out) throws TException {
    if (type != TType.STRUCT) {
      writer.write(out);
      return;
    }
    out.writeStructBegin(new TStruct());
    for (Map.Entry<Short, ThriftValue> field : fields.entrySet()) {
      out.writeFieldBegin(new TField("", field.getValue().type, field.getKey()));
      field.getValue().write(out);
      out.writeFieldEnd();
    }
    out.writeFieldStop();
    out.writeStructEnd();
  }

  private static Writer copy(TProtocol in, byte type) throws TException {
    switch (type) {
      case TType.BOOL:
        boolean flag = in.readBool();
        return out -> out.writeBool(flag);
      case TType.BYTE:
        byte tiny = in.readByte();
        return out -> out.writeByte(tiny);
      case TType.I16:
        short small = in.readI16();
        return out -> out.writeI16(small);
      case TType.I32:
        int number = in.readI32();
        return out -> out.writeI32(number);
      case TType.I64:
        long big = in.readI64();
        return out -> out.writeI64(big);
      case TType.DOUBLE:
        double real = in.readDouble();
        return out -> out.writeDouble(real);
      case TType.STRING:
        byte[] bytes = ByteBuffers.toByteArray(in.readBinary());
        return out -> out.writeBinary(ByteBuffer.wrap(bytes));
      case TType.LIST:
        TList list = in.readListBegin();
        return items(in, list.size, out -> out.writeListBegin(list), list.elemType);
      case TType.SET:
        TSet set = in.readSetBegin();
        return items(in, set.size, out -> out.writeSetBegin(set), set.elemType);
      case TType.MAP:
        TMap map = in.readMapBegin();
        return items(in, map.size, out -> out.writeMapBegin(map), map.keyType, map.valueType);
      default:
        throw new TProtocolException("There is no Thrift type " + type);
    }
  }

  /**
   * Reads the items of a list, set or map. No end call is needed, because the binary and compact
   * protocols, which are the ones a metastore uses, write nothing at the end of a container.
   */
  private static Writer items(TProtocol in, int count, Writer header, byte... types)
      throws TException {
    List<ThriftValue> items = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      for (byte type : types) {
        items.add(read(in, type));
      }
    }
    return out -> {
      header.write(out);
      for (ThriftValue item : items) {
        item.write(out);
      }
    };
  }

  private static TProtocol buffer() {
    return new TBinaryProtocol(new TMemoryBuffer(1024));
  }
}
