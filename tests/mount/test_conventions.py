"""Values read as their writer meant them: by its key-value pairs, and by its name."""

import base64
import csv
import gzip
import json
import re
import shutil
import struct
import zlib

import pytest

from support import delta, schema
from support.convention_cases import CASES, DUCKDB, FASTPARQUET, INSTANT, days, nanos
from support.conventions import (
    arrow_duration,
    arrow_keys,
    arrow_message,
    arrow_period,
    arrow_struct,
    arrow_timestamp,
    pandas_keys,
    spark_keys,
    spark_struct,
)
from support.schema import DATE, INT32, INT64, INT96, STRING, Table, required
from support.steps import check_matches, numbered, path_of, quoted
from support.workbook import Workbook
from support.writer import write

NUMBERS = Table(("a", INT64, [1500, 2500, 3500]))


@pytest.mark.parametrize("name", CASES)
def test_text_and_type(source, cat, name):
    case = CASES[name]
    paths = [
        write(source / "plain.parquet", case.table, **case.settings),
        write(source / "coded.parquet", case.table, dictionary=True, **case.settings),
    ]
    texts = [shown.strip('"') for _, shown in case.values]
    found = cat(*[path / "table.csv" for path in paths]).decode().splitlines()
    assert ["".join(row) for row in csv.reader(found)] == ["a", *texts] * 2
    described = json.loads(cat(paths[0] / "metadata.json"))
    assert described["columns"][0]["type"] == case.name
    assert "remark" not in described


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].type.physical])
def test_where_finds_each_value_in_its_place(source, cat, name):
    """With a row group for each value, and with one for all."""
    case = CASES[name]
    texts = [shown.strip('"') for _, shown in case.values if shown]
    conditions = {f"a={quoted(text)}": [text] for text in texts}
    if case.name not in ("interval", "geometry"):
        conditions |= {f"a>{quoted(text)}": texts[i + 1 :] for i, text in enumerate(texts)}
    for rows in (1, 100):
        path = write(source / f"{rows}.parquet", case.table, group_rows=rows, **case.settings)
        found = cat(*[path / path_of("where", step) / "table.tsv" for step in conditions])
        assert found.decode().splitlines() == [
            t for kept in conditions.values() for t in ["a", *kept]
        ]


def test_sizes_are_exact_in_every_format(source, mount):
    for name, case in CASES.items():
        write(source / f"{name}.parquet", case.table, repeat=3, **case.settings)
    for folder in mount(source).path.iterdir():
        views = [folder / f"table.{extension}" for extension in ("csv", "txt", "jsonl")]
        for view in [*views, *folder.glob("sheets/*")]:
            assert view.stat().st_size == len(view.read_bytes()) > 0


def test_a_duration_is_a_number(source, mount):
    write(source / "t.parquet", NUMBERS, metadata=arrow_keys(a=arrow_duration("ms")))
    folder = mount(source) / "t.parquet/where/a>2"
    assert (folder / "table.jsonl").read_text() == '{"a":2.5}\n{"a":3.5}\n'
    assert Workbook((folder / "sheets/t.xlsx").read_bytes()).rows() == [["a"], [2.5], [3.5]]


def test_a_zone_is_the_clock_of_literals_and_sheets(source, parquetfs):
    keys = arrow_keys(id={}, a=arrow_timestamp("us", "Asia/Tokyo"))
    path = write(source / "t.parquet", numbered(("a", INSTANT, [0])), metadata=keys)
    check_matches(parquetfs, path, {"a=1970-01-01 09:00": [0], "a=1970-01-01 00:00Z": [0]})
    check_matches(parquetfs, path, {"a=1970-01-01 00:00": [0]}, tz="UTC")
    assert (
        parquetfs.cat(path / "columns/a.txt", tz="Europe/Paris") == b"1970-01-01 01:00:00+01:00\n"
    )
    assert Workbook(parquetfs.cat(path / "sheets/t.xlsx")).rows()[1][1] == pytest.approx(
        25569.375, abs=1e-9
    )


def test_infinity_lies_beyond_every_literal(source, parquetfs):
    table = numbered(("a", schema.timestamp("NANOS"), [1 - 2**63, 0, 2**63 - 1]))
    write(source / "duck.parquet", table, created_by=DUCKDB)
    conditions = {"a>3000-01-01": [2], "a<1000-01-01": [0], "a<infinity": [0, 1]}
    check_matches(parquetfs, source / "duck.parquet", conditions)
    write(source / "other.parquet", table)
    check_matches(parquetfs, source / "other.parquet", {"a<infinity": [0, 1, 2], "a=infinity": []})


def test_infinities_are_equal_in_any_unit(source, parquetfs):
    table = numbered(
        ("d", DATE, [1 - 2**31, 0, 2**31 - 1]),
        ("t", schema.timestamp("NANOS"), [1 - 2**63, 1, 2**63 - 1]),
    )
    path = write(source / "t.parquet", table, created_by=DUCKDB)
    check_matches(parquetfs, path, {"d=$.t": [0, 2], "d<$.t": [1]})


def test_infinities_outlast_sorting_with_other_writers_files(source, cat):
    write(source / "a.parquet", Table(("t", schema.timestamp("NANOS"), [5])))
    infinite = Table(("t", schema.timestamp(), [2**63 - 1, 1 - 2**63]))
    write(source / "b.parquet", infinite, created_by=DUCKDB)
    assert (
        cat(source / "_all/sort/t/table.txt")
        == b"-infinity\n1970-01-01 00:00:00.000000005\ninfinity\n"
    )


def test_a_duration_must_be_written_in_seconds(source, cat_error):
    path = write(source / "t.parquet", NUMBERS, metadata=arrow_keys(a=arrow_duration("ms")))
    assert "expected a number of seconds" in cat_error(path / "where/a>1h/table.csv")


def test_a_period_must_be_written_as_it_is_shown(source, cat_error):
    path = write(source / "t.parquet", NUMBERS, metadata=arrow_keys(a=arrow_period("Q")))
    assert "a period such as 1970Q2" in cat_error(path / "where/a>2024-01-01/table.csv")


@pytest.mark.parametrize(
    ("index", "text"),
    [
        (("year", range(2021, 2024)), "a,year 1500,2021 2500,2022 3500,2023"),
        (("n", range(2**62, 0, -(2**61) + 1)), f"a,n 1500,{2**62} 2500,{2**61 + 1} 3500,2"),
        ((7, range(3)), "a,7 1500,0 2500,1 3500,2"),
        (("a", range(3)), "a,__index_level_0__ 1500,0 2500,1 3500,2"),
        ((None, range(5, 8)), "a 1500 2500 3500"),
    ],
)
def test_a_named_range_index_is_a_column(source, cat, index, text):
    keys = pandas_keys(index) | arrow_keys(a={})
    path = write(source / "t.parquet", NUMBERS, group_rows=2, metadata=keys)
    assert cat(path / "table.csv").decode().split() == text.split()


def test_any_level_of_an_index_may_be_a_range(source, cat):
    level = {"kind": "range", "start": 5, "stop": 6, "step": 1}
    levels = [level | {"name": None}, level | {"name": "i"}, "j", level | {"name": "k"}]
    keys = {"pandas": json.dumps({"index_columns": levels})} | arrow_keys(a={}, j={})
    path = write(source / "t.parquet", Table(("a", INT32, [1]), ("j", INT32, [2])), metadata=keys)
    assert cat(path / "table.csv") == b"a,i,j,k\n1,5,2,5\n"


def test_a_type_that_is_shown_as_stored_is_named(source, cat):
    table = Table(("a", schema.struct(size=INT32), [{"size": 1}]))
    vector = {"type": "udt", "class": "VectorUDT", "sqlType": spark_struct(size="integer")}
    path = write(source / "t.parquet", table, metadata=spark_keys({"a": vector}))
    assert b"a.size  int32 (storage of VectorUDT)" in cat(path / "schema.txt")


def test_steps_see_the_index(source, cat):
    write(source / "1.parquet", NUMBERS, metadata=pandas_keys(("i", range(10, 13))))
    write(source / "2.parquet", NUMBERS, metadata=pandas_keys(("i", range(20, 23))))
    assert cat(source / "_all/where/i>10/rows/2-4/select/i/table.txt") == b"12\n20\n21\n"


def test_each_file_of_a_folder_keeps_its_unit_and_zone(source, cat):
    table = Table(("d", INT64, [1500]), ("t", INSTANT, [0]))
    for number, (unit, zone) in enumerate([("s", "Asia/Tokyo"), ("ms", "UTC"), ("s", "UTC")]):
        keys = arrow_keys(d=arrow_duration(unit), t=arrow_timestamp("us", zone))
        write(source / f"{number}.parquet", table, metadata=keys)
    assert cat(source / "_all/where/d<2/table.txt") == b"1.5\t1970-01-01 00:00:00+00:00\n"
    assert cat(source / "_all/where/t=1970-01-01 09:00/columns/d.txt") == b"1500\n"
    described = json.loads(cat(source / "_all/metadata.json"))["columns"]
    assert [c["type"] for c in described] == ["duration(ms)", "timestamp(us, UTC) (mixed zones)"]


def test_labels_are_listed_while_the_files_agree(source, cat):
    case = CASES["labels"]
    for name in "ab":
        write(source / f"{name}.parquet", case.table, **case.settings)
    assert json.loads(cat(source / "_all/metadata.json"))["columns"][0]["labels"] == ["neg", 'p"os']
    write(source / "c.parquet", case.table)
    assert b"labels" not in cat(source / "_all/schema.txt")


def test_a_lake_has_its_own_types_but_the_files_calendar(source, cat):
    table = Table(
        ("d", DATE, [days("1000-01-06")]),
        ("n", INT64, [1500]),
        ("m", INT32, [3]),
        ("s", INT64, [5]),
        ("t", INT96, [nanos("2024-01-01")]),
    )
    arrow = arrow_keys(
        d={}, n=arrow_duration("ms"), m={}, s={}, t=arrow_timestamp("ns", "Asia/Tokyo")
    )
    files = {
        "arrow": arrow | pandas_keys(("i", range(1))),
        "hive": {"writer.time.zone": "Asia/Tokyo"},
        "spark": spark_keys(version="2.4.8"),
    }
    for name, keys in files.items():
        write(source / f"{name}.parquet", table, metadata=keys)
    types = {
        "d": "date",
        "n": "long",
        "m": "interval month",
        "s": "interval day",
        "t": "timestamp",
        "i": "long",
    }
    actions = [delta.protocol(), delta.metadata(*[delta.field(*pair) for pair in types.items()])]
    actions += [delta.add(f"{name}.parquet") for name in files]
    (source / "_delta_log").mkdir()
    (source / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert sorted(cat(source / "_all/table.csv", noheader=True).decode().splitlines()) == [
        f"1000-01-0{day},1500,P3M0DT0S,0.000005,2024-01-01 00:00:00+00:00," for day in (1, 6, 6)
    ]


def endless_tree():
    """Each level has two links to the next, so a few kB stand for 2^90 fields."""
    tree = {}
    for _ in range(90):
        tree = arrow_struct(twin={}, next=tree)
    message, at = bytearray(arrow_message(a=tree)), 0
    while (at := message.find(struct.pack("<II", 2, 14), at + 1)) > 0:
        struct.pack_into("<I", message, at + 4, struct.unpack_from("<I", message, at + 8)[0] + 4)
    return {"ARROW:schema": base64.b64encode(message)}


@pytest.mark.parametrize(
    ("keys", "remark"),
    [
        ({"ARROW:schema": "not base64!"}, "ARROW:schema metadata is damaged"),
        ({"ARROW:schema": arrow_keys(a=arrow_duration("s"))["ARROW:schema"][:-8]}, "is damaged"),
        (endless_tree(), "ARROW:schema metadata is damaged"),
        (arrow_keys(b=arrow_duration("ms")), "ARROW:schema metadata has other columns"),
        (arrow_keys(a=arrow_struct(b=arrow_duration("ms"))), '"a" does not fit'),
        (arrow_keys(a=arrow_timestamp("ms", "Asia/Tokyo")), '"a" does not fit'),
        ({"pandas": '{"index_columns": ['} | arrow_keys(a={}), "pandas metadata is damaged"),
        (pandas_keys(("i", range(4))), "pandas index does not fit the rows"),
        (spark_keys({"a": "variant"}), 'Spark metadata of "a" does not fit'),
        ({"geo": "[]"}, "geo metadata is damaged"),
        ({"huggingface": "{"}, "huggingface metadata is damaged"),
    ],
)
def test_metadata_that_does_not_fit_is_ignored_with_a_remark(source, cat, keys, remark):
    path = write(source / "t.parquet", NUMBERS, metadata=keys)
    assert cat(path / "table.csv") == b"a\n1500\n2500\n3500\n"
    assert remark in cat(path / "schema.txt").decode()
    assert remark in cat(source / "_all/schema.txt").decode().partition("In t.parquet: ")[2]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "./Asia/Tokyo"])
def test_an_instant_in_an_unknown_zone_is_shown_in_utc(source, cat, zone):
    keys = arrow_keys(a=arrow_timestamp("us", zone))
    path = write(source / "t.parquet", Table(("a", INSTANT, [0])), metadata=keys)
    assert cat(path / "table.txt") == b"1970-01-01 00:00:00+00:00\n"
    assert f'"{zone}" is unknown' in cat(path / "schema.txt").decode()


def test_a_wall_clock_in_an_unknown_zone_fails_its_column(source, cat, cat_error):
    table = Table(("a", INT96, [nanos("2024-01-01")]), ("b", INT32, [1]), ("c", INT96, [None]))
    path = write(source / "t.parquet", table, metadata={"writer.time.zone": "Mars/Olympus"})
    assert cat(path / "select/b,c/table.txt") == b"1\t\n"
    assert re.search('column a: .*zone "Mars/Olympus"', cat_error(path / "table.txt"))


@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize(
    ("version", "zone"),
    [
        ("4.0.0", "Mars/Olympus"),
        ("4.0.0", "Asia/Manila"),
        ("4.0.0", "Africa/Harare"),
        ("3.3.1", "Europe/Amsterdam"),
        ("3.3.1", "Europe/Dublin"),
    ],
)
def test_a_rebase_that_cannot_be_known_fails(source, cat, cat_error, version, zone, dictionary):
    table = Table(
        ("a", INT96, [nanos("1899-12-31")]),
        ("b", INSTANT, [-(2**52)]),
        ("c", INT96, [nanos("1900-01-01")]),
        ("d", DATE, [days("1000-01-06")]),
    )
    keys = spark_keys(version=version, legacyDateTime="", legacyINT96="", timeZone=zone)
    path = write(source / "t.parquet", table, dictionary=dictionary, metadata=keys)
    assert cat(path / "select/c,d/table.txt") == b"1900-01-01 00:00:00+00:00\t1000-01-01\n"
    for column in "ab":
        assert f'time zone "{zone}"' in cat_error(path / f"columns/{column}.txt")


def test_spark_has_no_past_for_cet_where_the_system_has_one(source, parquetfs, tmp_path):
    shutil.copy("/usr/share/zoneinfo/Europe/Brussels", tmp_path / "CET")
    parquetfs.environment["TZDIR"] = str(tmp_path)
    keys = spark_keys(version="4.0.0", legacyINT96="", timeZone="CET")
    path = write(source / "t.parquet", Table(("a", INT96, [nanos("1800-01-01")])), metadata=keys)
    assert parquetfs.cat(path / "table.txt") == b"1800-01-01 00:00:00+00:00\n"


def test_where_finds_a_string_by_its_escapes(source, parquetfs):
    path = write(source / "t.parquet", numbered(("a", STRING, [b"a\0\xff", r"a\x00\xff", "a"])))
    check_matches(parquetfs, path, {r"a=a\x00\xff": [0, 1], r"a!=a\x00\xff": [2]})


def test_a_null_alone_is_a_blank_line(source, cat):
    path = write(source / "t.parquet", Table(("a", STRING, [None, ""])))
    assert cat(path / "table.csv") == b'a\n\n""\n'
    assert cat(path / "sheets/t.csv") == b'\xef\xbb\xbfa\r\n\r\n""\r\n'


def test_not_a_time_is_nullable(source, cat):
    table = Table(("a", required(INSTANT), [-(2**63), 0]))
    path = write(source / "t.parquet", table, created_by=FASTPARQUET)
    assert cat(path / "where/a=/table.jsonl") == b'{"a":null}\n'
    assert b"nullable" in cat(path / "schema.txt")


def test_a_missing_fixed_length_fails_only_its_column(source, cat, cat_error):
    table = Table(("a", schema.fixed(2), [b"ab"]), ("b", INT32, [1]))
    edit = {"edit_footer": lambda footer: footer["schema"][1].update(type_length=None)}
    path = write(source / "t.parquet", table, **edit)
    assert cat(path / "columns/b.txt") == b"1\n"
    assert "the fixed length is 0" in cat_error(path / "columns/a.txt")


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS pointer"),
        (b"\n\n\n<!DOCTYPE html>\n<html></html>", "HTML page"),
        (b"\x1f\x8b\x08" + bytes(30), "gzip"),
    ],
)
def test_a_file_that_is_something_else_is_named(source, cat_error, contents, name):
    (source / "t.parquet").write_bytes(contents)
    assert name in cat_error(source / "t.parquet/table.csv")


def lz4_frame(data):
    """A frame of one block that is stored as it is."""
    return b"\x04\x22\x4d\x18\x60\x40\x82" + struct.pack("<I", len(data) | 2**31) + data + bytes(4)


@pytest.mark.parametrize(
    ("codec", "store"),
    [
        ("LZ4", lz4_frame),
        ("LZ4", lambda data: lz4_frame(data[:5]) + lz4_frame(data[5:])),
        ("GZIP", lambda data: zlib.compress(gzip.decompress(data))),
    ],
)
def test_other_framings_of_a_codec(source, cat, cat_error, codec, store):
    def edit(page, cut):
        page.body = store(page.body)[:cut]
        page.header["compressed_page_size"] = len(page.body)

    path = write(source / "t.parquet", NUMBERS, codec=codec, edit_page=lambda p: edit(p, None))
    assert cat(path / "table.txt") == b"1500\n2500\n3500\n"
    path = write(source / "cut.parquet", NUMBERS, codec=codec, edit_page=lambda p: edit(p, -6))
    assert "damaged" in cat_error(path / "table.txt")


def test_a_checksum_of_zero_is_none(source, cat):
    path = write(source / "t.parquet", NUMBERS, edit_page=lambda page: page.header.update(crc=0))
    assert cat(path / "table.txt") == b"1500\n2500\n3500\n"
