"""Older layouts of lists and maps, and annotations that do not fit what they are on."""

import json
import struct as packing

import pytest

from support import schema
from support.schema import INT32, Table, annotated, repeated, required, struct
from support.writer import write


def group(annotation, **members):
    return annotated(struct(**members), converted_type=annotation)


ONE, PAIR = struct(x=INT32), struct(x=INT32, y=INT32)

# The type, a value as it is stored, and that value as it is shown.
LAYOUTS = {
    "repeated leaf": (repeated(INT32), [1, 2], [1, 2]),
    "repeated group": (repeated(ONE), [{"x": 1}, {}], [{"x": 1}, {"x": None}]),
    "list of a leaf": (group("LIST", e=repeated(INT32)), {"e": [1, 2]}, [1, 2]),
    "list of a pair": (group("LIST", e=repeated(PAIR)), {"e": [{"x": 1}]}, [{"x": 1, "y": None}]),
    "list of lists": (
        group("LIST", e=repeated(group("LIST", e=repeated(INT32)))),
        {"e": [{"e": [1, 2]}, {"e": []}]},
        [[1, 2], []],
    ),
    "list of a group that repeats": (
        group("LIST", e=repeated(struct(x=repeated(INT32)))),
        {"e": [{"x": [1]}]},
        [{"x": [1]}],
    ),
    "Avro's list": (group("LIST", array=repeated(ONE)), {"array": [{"x": 1}]}, [{"x": 1}]),
    "Thrift's list": (group("LIST", a_tuple=repeated(ONE)), {"a_tuple": [{"x": 1}]}, [{"x": 1}]),
    "another's tuple": (group("LIST", b_tuple=repeated(ONE)), {"b_tuple": [{"x": 1}]}, [1]),
    "Hive's list": (group("LIST", bag=repeated(ONE)), {"bag": [{"x": 1}, {}]}, [1, None]),
    "repeated list": (repeated(group("LIST", e=repeated(INT32))), [{"e": [1]}, {}], [[1], []]),
    "misnamed map": (group("MAP", m=repeated(PAIR)), {"m": [{"x": 1, "y": 2}]}, {"1": 2}),
    "MAP_KEY_VALUE": (group("MAP_KEY_VALUE", m=repeated(PAIR)), {"m": [{"x": 1}]}, {"1": None}),
    "map of keys": (group("MAP", m=repeated(ONE)), {"m": [{"x": 1}, {"x": 2}]}, [1, 2]),
    "MAP on a struct": (group("MAP", x=INT32, y=INT32), {"x": 1}, {"x": 1, "y": None}),
    "LIST on a struct": (group("LIST", x=INT32), {"x": 1}, {"x": 1}),
    "empty group": (struct(none=struct(), x=INT32), {"x": 1}, {"none": None, "x": 1}),
}

POINT = packing.pack("<BI2d", 1, 1, 1, 2)
ANNOTATIONS = {
    "unknown": (annotated(INT32, logicalType={"NOT_YET_INVENTED": {}}), 7, 7),
    "DATE on INT64": (annotated(schema.INT64, converted_type="DATE"), 7, 7),
    "short UUID": (annotated(schema.fixed(2), logicalType={"UUID": {}}), b"ab", "ab"),
    "no scale": (annotated(INT32, converted_type="DECIMAL", precision=5), 120, 120),
    "UINT_32": (annotated(INT32, converted_type="UINT_32"), -1, 2**32 - 1),
    "legacy timestamp": (
        annotated(schema.INT64, converted_type="TIMESTAMP_MILLIS"),
        1500,
        "1970-01-01 00:00:01.5+00:00",
    ),
    "both": (
        annotated(schema.timestamp("MILLIS"), converted_type="TIMESTAMP_MILLIS"),
        0,
        "1970-01-01 00:00:00",
    ),
}


@pytest.mark.parametrize("name", LAYOUTS | ANNOTATIONS)
def test_it_is_shown_as_meant(source, cat, name):
    type_, stored, shown = (LAYOUTS | ANNOTATIONS)[name]
    absent = [] if type_.repetition == "REPEATED" else None
    path = write(source / "t.parquet", Table(("a", type_, [stored, absent, stored])))
    rows = [json.loads(line)["a"] for line in cat(path / "table.jsonl").splitlines()]
    assert rows == [shown, absent, shown]


@pytest.mark.parametrize(
    ("geo", "is_geometry"),
    [
        ('{"columns": {"a": {"encoding": "WKB", "bbox": [0, 0, 1e2, 100]}}}', True),
        ('{"columns": {"a": {"encoding": "WKB", "bbox": [NaN, -Infinity], "x": "NaN"}}}', True),
        ('{"columns": {"b": {"encoding": "WKB"}, "a": {"encoding": "point"}}}', False),
        ("not JSON", False),
    ],
)
def test_geoparquet_names_its_geometries(source, cat, geo, is_geometry):
    table = Table(("a", required(schema.BINARY), [POINT]))
    text = cat(write(source / "t.parquet", table, metadata={"geo": geo}))
    assert text.startswith(b"a\nPOINT (1 2)" if is_geometry else b"a\n\\x01\\x01")
