"""Makes tables with pyarrow and PyIceberg, and judges what the bundle has made of them.

Usage: foreign_tables.py METASTORE_URI FOLDER make|upserted|copied
"""

import os
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal

os.environ["PYICEBERG_DOWNCAST_NS_TIMESTAMP_TO_US_ON_WRITE"] = "true"

import pyarrow as pa
import pyarrow.parquet as pq
from hive_metastore.ttypes import PrincipalType
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record
from pyiceberg.types import StringType

NAMESPACE = "formats"
START = datetime(2024, 1, 1)
ROWS = 12
FLAT = {
    "id": (pa.int64(), lambda i: i),
    "note": (pa.string(), lambda i: f"größer {i % 3}"),
    "t": (pa.timestamp("us"), lambda i: START + timedelta(days=i, milliseconds=i)),
    "day": (pa.date32(), lambda i: date(1, 1, 1) + timedelta(days=60000 * i)),
    "ratio": (pa.float64(), lambda i: None if i % 4 == 0 else i / 8),
    "amount": (pa.decimal128(20, 2), lambda i: Decimal(i * 101 - 500).scaleb(-2)),
    "small": (pa.int32(), lambda i: 20 * i),
}
NESTED = {
    "lists": (pa.list_(pa.list_(pa.int32())), lambda i: [[i, None], [], None][: i % 4] if i % 5 else None),
    "structs": (pa.list_(pa.struct([("x", pa.int64())])), lambda i: [{"x": i}, None, {"x": None}][: i % 4]),
    "tags": (pa.map_(pa.string(), pa.int64()), lambda i: [("k", i)] if i % 2 else []),
}
DELTA = {"id": "DELTA_BINARY_PACKED", "note": "DELTA_BYTE_ARRAY", "ratio": "BYTE_STREAM_SPLIT"}

# Each is a file that pyarrow writes without field ids, and PyIceberg adds under a name mapping.
IMPORTED = {
    "plain": dict(use_dictionary=False, compression="none"),
    "dictionary": dict(compression="zstd", write_page_checksum=True),
    "pages_v2": dict(data_page_version="2.0", write_page_checksum=True),
    "delta": dict(use_dictionary=False, column_encoding=DELTA, data_page_version="2.0"),
    "lengths": dict(use_dictionary=False, column_encoding={"note": "DELTA_LENGTH_BYTE_ARRAY"}),
    "millis": dict(types={"t": pa.timestamp("ms")}),
    "nanos": dict(types={"t": pa.timestamp("ns")}),
    "int96": dict(use_deprecated_int96_timestamps=True),
    "unsigned": dict(types={"small": pa.uint8(), "id": pa.uint64()}),
    "old_lists": dict(use_compliant_nested_type=False),
    "no_statistics": dict(write_statistics=False),
}


def columns(name):
    return {**FLAT, **NESTED} if name.endswith("nested") else FLAT


def arrow(name):
    return pa.table({c: pa.array(map(value, range(ROWS)), kind) for c, (kind, value) in columns(name).items()})


def names():
    return [f"{kind}_{shape}" for kind in [*IMPORTED, "native", "partitioned"] for shape in ("flat", "nested")]


def write_imported(path, data, types=None, **options):
    schema = pa.schema([(f.name, (types or {}).get(f.name, f.type)) for f in data.schema])
    with pq.ParquetWriter(path, schema, **options) as writer:
        # The second batch makes an empty row group, which once shifted the rows' positions.
        for start, count in [(0, 2), (2, 0), (2, 5), (7, ROWS)]:
            writer.write_table(data.slice(start, count).cast(schema))


def add_unchecked(table, path):
    """PyIceberg's add_files refuses nanoseconds and old names in lists, which Spark's takes."""
    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=path,
        file_format=FileFormat.PARQUET,
        partition=Record(),
        record_count=ROWS,
        file_size_in_bytes=os.path.getsize(path),
    )
    file.spec_id = 0
    with table.transaction() as change:
        change.set_properties({"schema.name-mapping.default": table.schema().name_mapping.model_dump_json()})
        with change.update_snapshot().fast_append() as append:
            append.append_data_file(file)


def make():
    catalog.create_namespace_if_not_exists(NAMESPACE)
    for name in names():
        data = arrow(name)
        table = catalog.create_table((NAMESPACE, name), data.schema)
        kind = name.rsplit("_", 1)[0]
        if kind in IMPORTED:
            path = f"{folder}/{name}.parquet"
            write_imported(path, data, **IMPORTED[kind])
            if kind in ("nanos", "int96", "old_lists"):
                add_unchecked(table, path)
            else:
                table.add_files([path])
        else:
            if kind == "partitioned":
                with table.update_spec() as spec:
                    spec.add_identity("note")
            table.append(data)
        print(name)
    with catalog._client as hive:
        entry = hive.get_table(NAMESPACE, "native_flat")
        entry.owner, entry.ownerType = "analysts", PrincipalType.ROLE
        hive.alter_table(NAMESPACE, "native_flat", entry)
    table = catalog.create_table((NAMESPACE, "with_default"), arrow("flat").schema)
    table.append(arrow("flat"))
    with table.update_schema() as schema:
        schema.add_column("country", StringType(), default_value="unknown")


def require(name, expected):
    rows = catalog.load_table((NAMESPACE, name)).scan().to_arrow().to_pylist()
    rows.sort(key=lambda row: row["id"])
    assert rows == expected, f"{name} has\n{rows}\nin place of\n{expected}"


def copied():
    for name in names():
        rows = arrow(name).to_pylist()
        require(name + "_all", rows)
        require(name + "_some", [row for row in rows if row["t"] > START + timedelta(days=5) and row["id"] != 8])
    require("with_default_all", [{**row, "country": "unknown"} for row in arrow("flat").to_pylist()])


def upserted():
    for name in names():
        rows = arrow(name).to_pylist()
        rows[3] = {**dict.fromkeys(rows[3]), "id": 3, "note": "new"}
        if "structs" in rows[3]:
            # PyIceberg rebuilds a list of structs from its offsets, and so reads a null one as empty.
            rows[3]["structs"] = []
        require(name, rows)
    with catalog._client as hive:
        entry = hive.get_table(NAMESPACE, "native_flat")
        assert (entry.owner, entry.ownerType) == ("analysts", PrincipalType.ROLE), entry
    assert catalog.load_table((NAMESPACE, "with_default")).schema().find_field("country").initial_default == "unknown"


uri, folder, step = sys.argv[1:]
catalog = HiveCatalog("sandbox", uri=uri)
{"make": make, "copied": copied, "upserted": upserted}[step]()
