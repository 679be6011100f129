"""Values that hold a document: VARIANT, BSON and WKB."""

import json
import math
import random
import struct as packing
from dataclasses import replace

import pytest

from support import variant
from support.schema import BINARY, INT64, STRING, Table, list_of, logical, required, struct
from support.variant import NO_KEYS, array, object_, primitive, short_string
from support.writer import write

BSON = logical("binary", "BYTE_ARRAY", "BSON", "BSON")
GEOMETRY = logical("binary", "BYTE_ARRAY", "GEOMETRY")
KEYS = [b"a", b"b", b'q"\n', "é".encode(), b"", b"\xff", b"a rather long key, " * 3]
NULL = primitive(0)


def variant_type(**typed):
    group = struct(metadata=required(BINARY), value=BINARY, **typed)
    return replace(group, element={"logicalType": {"VARIANT": {}}})


def shredded(typed):
    return required(struct(value=BINARY, typed_value=typed))


@pytest.fixture
def table_of(source):
    def make(type_, values):
        return write(source / "t.parquet", Table(("v", type_, values)), statistics=False)

    return make


@pytest.fixture
def json_of(table_of, cat):
    def read(type_, values, **options):
        lines = cat(table_of(type_, values) / "table.jsonl", **options).decode().split("\n")
        return [line.removeprefix('{"v":')[:-1] for line in lines[:-1]]

    return read


def random_variant(rng, depth=0):
    choice = rng.randrange(7 if depth < 4 else 5)
    if choice == 0:
        return primitive(rng.randrange(3))
    if choice == 1:
        type_id, (code, _) = rng.choice(list(variant.FIXED_SIZE.items()))
        if type_id == 17:
            return primitive(type_id, packing.pack("<q", rng.randrange(86_400_000_000)))
        return primitive(type_id, rng.randbytes(packing.calcsize(code)))
    if choice == 2:
        type_id, width = rng.choice(list(variant.DECIMAL_WIDTHS.items()))
        return primitive(type_id, bytes([rng.randrange(39)]) + rng.randbytes(width))
    if choice == 3:
        data = rng.randbytes(rng.randrange(80))
        return primitive(rng.choice([15, 16]), packing.pack("<I", len(data)) + data)
    if choice == 4:
        return short_string(rng.choice(KEYS))
    items = [random_variant(rng, depth + 1) for _ in range(rng.randrange(5))]
    width = rng.randint(1 if sum(map(len, items)) < 256 else 2, 4)
    if choice == 5:
        return array(items, width)
    return object_(dict(zip(rng.sample(range(len(KEYS)), len(items)), items)), width)


@pytest.mark.parametrize("options", [{}, {"binary": "hex"}])
def test_random_variants(json_of, options):
    rng = random.Random(1)
    values = [random_variant(rng) for _ in range(2000)]
    rows = [{"metadata": variant.metadata(KEYS, rng.randint(1, 4)), "value": v} for v in values]
    expected = [variant.to_json(KEYS, value, **options) for value in values]
    assert json_of(variant_type(), rows, **options) == expected


def test_shredded_fields_merge_with_the_rest_in_order(json_of):
    type_ = variant_type(
        typed_value=struct(d=shredded(list_of(shredded(STRING))), b=shredded(INT64))
    )
    elements = [{"typed_value": "x"}, {"value": primitive(1)}, {}]
    rows = [
        {
            "value": object_({0: NULL, 2: short_string(b"see"), 4: primitive(2)}),
            "typed_value": {"d": {"typed_value": elements}, "b": {"typed_value": 7}},
        },
        {"typed_value": {"d": {}, "b": {"value": NULL}}},
        {"typed_value": {"d": {}, "b": {}}},
        {"value": short_string(b"no object")},
        {},
    ]
    keys = {"metadata": variant.metadata([b"a", b"b", b"c", b"d", b"e"])}
    assert json_of(type_, [row | keys for row in rows]) == [
        '{"a":null,"b":7,"c":"see","d":["x",true,null],"e":false}',
        '{"b":null}',
        "{}",
        '"no object"',
        "null",
    ]


def test_variants_inside_other_types(json_of):
    one = {"metadata": NO_KEYS, "value": array([primitive(1)])}
    assert json_of(list_of(struct(a=variant_type())), [[{"a": one}, {"a": None}], []]) == [
        '[{"a":[true]},{"a":null}]',
        "[]",
    ]


def nested(wrap, value, depth):
    for _ in range(depth):
        value = wrap(value)
    return value


@pytest.mark.parametrize(
    ("metadata", "value", "cause"),
    [
        (b"\x02\x00\x00", NULL, "version 2"),
        (b"\x01\x05\x00", NULL, "metadata ends early"),
        (NO_KEYS, b"", "ends early"),
        (NO_KEYS, primitive(6, b"1234"), "ends early"),
        (NO_KEYS, primitive(40), "unknown type 40"),
        (NO_KEYS, primitive(8, b"\x27abcd"), "scale 39"),
        (NO_KEYS, array([NULL], offsets=[9, 10]), "ends early"),
        (NO_KEYS, object_({0: NULL}), "key 0"),
        (b"\x01\x01\x00\x09a", object_({0: NULL}), "outside its metadata"),
        (NO_KEYS, nested(lambda v: array([v]), NULL, 500), "nested more than"),
        (NO_KEYS, nested(lambda v: array([v], offsets=[0, 0, len(v)]), NULL, 80), "overlap"),
        (variant.metadata([b"k" * 100_000]), array([object_({0: NULL})] * 20_000), "MiB"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_bad_variant(table_of, cat_error, metadata, value, cause):
    assert cause in cat_error(table_of(variant_type(), [{"metadata": metadata, "value": value}]))


def document(*items):
    """Each item is (type code, key, bytes)."""
    body = b"".join(bytes([code]) + key + b"\0" + data for code, key, data in items)
    return packing.pack("<i", len(body) + 5) + body + b"\0"


def bson_string(text):
    return packing.pack("<i", len(text) + 1) + text + b"\0"


def test_every_bson_type(json_of):
    one, oid = (0x10, b"0", packing.pack("<i", 1)), bytes(range(12))
    closure = bson_string(b"f()") + document(one)
    cases = [
        (0x01, packing.pack("<d", 8.57), "8.57"),
        (0x01, packing.pack("<d", math.inf), '"inf"'),
        (0x02, bson_string(b'a"\n\xff'), r'"a\"\n\\xff"'),
        (0x03, document(one), '{"0":1}'),
        (0x04, document(one, (0x0A, b"1", b"")), "[1,null]"),
        (0x05, packing.pack("<iB", 2, 0) + b"a\1", r'"a\\x01"'),
        (0x05, packing.pack("<iB", 16, 4) + bytes(16), '"00000000-0000-0000-0000-000000000000"'),
        (0x06, b"", "null"),
        (0x07, oid, f'"{oid.hex()}"'),
        (0x08, b"\1", "true"),
        (0x09, packing.pack("<q", 1500), '"1970-01-01 00:00:01.5+00:00"'),
        (0x0B, b"^a\0i\0", '{"$regularExpression":{"pattern":"^a","options":"i"}}'),
        (0x0C, bson_string(b"c") + oid, f'{{"$dbPointer":{{"$ref":"c","$id":"{oid.hex()}"}}}}'),
        (0x0D, bson_string(b"f()"), '"f()"'),
        (0x0E, bson_string(b"symbol"), '"symbol"'),
        (0x0F, packing.pack("<i", len(closure) + 4) + closure, '{"$code":"f()","$scope":{"0":1}}'),
        (0x11, packing.pack("<II", 2, 1), '{"$timestamp":{"t":1,"i":2}}'),
        (0x12, packing.pack("<q", -(2**63)), str(-(2**63))),
        (0x13, packing.pack("<QQ", 1230, (6176 - 2) << 49), "12.30"),
        (0x13, packing.pack("<QQ", 0, 0x7C << 56), '"nan"'),
        (0x13, packing.pack("<QQ", 0, 0xF8 << 56), '"-inf"'),
        (0x7F, b"", '{"$maxKey":1}'),
        (0xFF, b"", '{"$minKey":1}'),
    ]
    found = json_of(BSON, [document((code, b"k", data)) for code, data, _ in cases] + [document()])
    assert found == [f'{{"k":{text}}}' for _, _, text in cases] + ["{}"]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"", "not a BSON document"),
        (document()[:-1] + b"ab", "not a BSON document"),
        (document((0x02, b"k", packing.pack("<i", 99) + b"a\0")), "damaged"),
        (document((0x40, b"k", b"")), "damaged"),
        (nested(lambda v: document((3, b"k", v)), document(), 500), "nested more than"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_bad_bson(table_of, cat_error, value, cause):
    assert cause in cat_error(table_of(BSON, [value]))


def wkb(code, *parts, order="<"):
    """An int is a count, a float a coordinate, and bytes are a member."""
    codes = {int: order + "I", float: order + "d"}
    pieces = (
        p if isinstance(p, bytes) else packing.pack(codes[type(p)], p) for p in (code, *parts)
    )
    return bytes([order == "<"]) + b"".join(pieces)


def test_wkb(json_of):
    point, line = wkb(1, 1.0, 2.5), wkb(2, 2, 0.0, -0.0, 1e-7, 100.0)
    ring = (3, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
    cases = {
        "POINT (1 2.5)": point,
        "POINT (0.1 1e+22)": wkb(1, 0.1, 1e22, order=">"),
        "POINT EMPTY": wkb(1, math.nan, math.nan),
        "POINT Z (1 2 3)": wkb(1001, 1.0, 2.0, 3.0),
        "POINT M (1 2 3)": wkb(0x40000001, 1.0, 2.0, 3.0),
        "POINT ZM (1 2 3 4)": wkb(0xE0000001, 4326, 1.0, 2.0, 3.0, 4.0, order=">"),
        "LINESTRING (0 -0, 1e-07 100)": line,
        "LINESTRING ZM EMPTY": wkb(3002, 0),
        "POLYGON ((0 0, 1 0, 0 0), EMPTY)": wkb(3, 2, *ring, 0),
        "MULTIPOINT ((1 2.5), EMPTY)": wkb(4, 2, point, wkb(1, math.nan, math.nan), order=">"),
        "MULTIPOLYGON (((0 0, 1 0, 0 0)))": wkb(6, 1, wkb(3, 1, *ring)),
        "GEOMETRYCOLLECTION (POINT (1 2.5), MULTIPOINT EMPTY)": wkb(7, 2, point, wkb(4, 0)),
        "COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 0, 0 0), EMPTY)": wkb(
            9, 2, wkb(8, *ring), wkb(2, 0)
        ),
    }
    found = json_of(GEOMETRY, list(cases.values()) * 500)
    assert [json.loads(text) for text in found] == list(cases) * 500


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"POINT (1 2)", "not WKB"),
        (wkb(13), "unknown WKB type 13"),
        (wkb(4001, 1.0, 2.0), "unknown WKB type 4001"),
        (wkb(1, 1.0), "ends early"),
        (wkb(3, 2**32 - 1), "ends early"),
        (wkb(7, 2**32 - 1), "ends early"),
        (wkb(1, 1.0, 2.0, 3.0), "8 bytes follow"),
        (nested(lambda v: wkb(7, 1, v), wkb(7, 0), 500), "nested more than"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_bad_wkb(table_of, cat_error, value, cause):
    assert cause in cat_error(table_of(GEOMETRY, [value]))
