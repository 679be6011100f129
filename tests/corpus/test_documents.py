"""Public files of variants, geometries and BSON, against readings made in Python."""

import json
import re
import struct

import pyarrow.parquet
import pytest

from support import variant
from support.corpus import CORPUS

SHREDDED = CORPUS / "apache/shredded_variant"
CASES = [case for case in json.loads((SHREDDED / "cases.json").read_text()) if "test" in case]
GEOSPATIAL = [
    *sorted((CORPUS / "apache/geospatial").glob("*.parquet")),
    CORPUS / "wild/geoparquet-geoparquet-io/fields_gpq2_5070_brotli.parquet",
    CORPUS / "wild/hyparam-hyparquet/geospatial.parquet",
    CORPUS / "wild/opengeospatial-geoparquet/example.parquet",
]


def column_json(cat, path, name):
    lines = cat(path / f"columns/{name}.jsonl").decode().split("\n")[:-1]
    return [line.removeprefix(f'{{"{name}":')[:-1] for line in lines]


def test_the_files_are_there():
    assert len(CASES) >= 137 and len(GEOSPATIAL) >= 13


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["parquet_file"])
def test_shredded_variant(cat, cat_error, case):
    path = SHREDDED / case["parquet_file"]
    if "error_message" in case:
        assert re.search("a variant (has|cannot be shredded)", cat_error(path))
        return
    expected = [
        variant.to_json(*variant.read_metadata((SHREDDED / name).read_bytes())) if name else "null"
        for name in case.get("variant_files") or [case["variant_file"]]
    ]
    assert column_json(cat, path, "var") == expected


def test_snowflake_variants(cat):
    found = column_json(cat, CORPUS / "wild/duckdb-duckdb/snowflake_variant.parquet", "PAYLOAD")
    assert found[:3] == ['{"age":30,"name":"alice"}', "[1,2,3]", '"hello"']
    assert found[3:] == ["42", "true", '{"x":{"y":[1,2]}}', "null"]


def coordinates(wkb):
    """The numbers of an ISO geometry in order, and the bytes that follow it."""
    order = "<" if wkb[0] else ">"
    (code,) = struct.unpack_from(order + "I", wkb, 1)
    axes, kind, rest = (2, 3, 3, 4)[code // 1000], code % 1000, wkb[5:]

    def take(layout):
        nonlocal rest
        values, rest = struct.unpack_from(order + layout, rest), rest[struct.calcsize(layout) :]
        return values

    if kind == 1:
        point = take(f"{axes}d")
        return list(point) if point[0] == point[0] else [], rest
    numbers = []
    for _ in range(1 if kind == 2 else take("I")[0]):
        if kind > 3:
            member, rest = coordinates(rest)
        else:
            member = take(f"{take('I')[0] * axes}d")
        numbers += member
    return numbers, rest


@pytest.mark.parametrize("path", GEOSPATIAL, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_geometries(cat, path):
    table = pyarrow.parquet.read_table(path)
    name = "geography" if "geography" in table.column_names else "geometry"
    found = list(map(json.loads, column_json(cat, path, name)))
    for text, wkb in zip(found, table[name].to_pylist(), strict=True):
        expected = (
            [repr(number).removesuffix(".0") for number in coordinates(wkb)[0]] if wkb else []
        )
        assert re.findall(r"[^A-Z(), ]+", text or "") == expected
    if path.name.startswith("geospatial") and "wkt" in table.column_names:
        assert found == table["wkt"].to_pylist()


def test_bson(cat):
    found = column_json(cat, CORPUS / "wild/LibertyDSNP-parquetjs/fruits.parquet", "meta_json")
    documents = [json.loads(text) for text in found if text != "null"]
    assert len(found) == 40000 and documents
    assert {key for document in documents for key in document} == {"expected_ship_date", "shape"}
