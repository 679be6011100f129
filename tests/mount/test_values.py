"""The text of each type, spelled out. These answers hold the oracle to account too."""

import math

import pytest

from support import schema
from support.oracle import render
from support.schema import INT32, STRING, Table, annotated, list_of, map_of, repeated, struct
from support.writer import write

DAY = 86_400
LEAP_DAY = 19_782


def legacy(type_):
    return annotated(type_, logicalType=None)


# name: (type, {line of a .txt view: stored value})
CASES = {
    "boolean": (schema.BOOLEAN, {"true": True, "false": False}),
    "int64": (schema.INT64, {"-9223372036854775808": -(2**63), "0": 0}),
    "uint32": (schema.integer(32, False), {"4294967295": 2**32 - 1}),
    "legacy uint64": (legacy(schema.integer(64, False)), {"18446744073709551615": 2**64 - 1}),
    "double": (
        schema.DOUBLE,
        {
            "8.57": 8.57,
            "1.0": 1,
            "-0.0": -0.0,
            "0.0001": 1e-4,
            "1e-05": 1e-5,
            "1000000000000000.0": 1e15,
            "1e+16": 1e16,
            "0.30000000000000004": 0.1 + 0.2,
            "5e-324": 5e-324,
            "nan": math.nan,
            "inf": math.inf,
            "-inf": -math.inf,
        },
    ),
    "float": (schema.FLOAT, {"0.1": 0.1, "16777216.0": 2**24, "3.4028235e+38": 2.0**128 - 2**104}),
    "float16": (schema.FLOAT16, {"0.1": 0.1, "65500.0": 65504, "6e-08": 2**-24}),
    "decimal": (schema.decimal(9, 2), {"-0.05": -5, "12.30": 1230, "0.00": 0}),
    "whole decimal": (schema.decimal(18, 0), {"-120": -120}),
    "wide decimal": (schema.decimal(76, 1), {"-" + "9" * 75 + ".9": 1 - 10**76}),
    "decimal in bytes": (schema.decimal(30, 3, "BYTE_ARRAY"), {"-0.128": -128, "0.128": 128}),
    "date": (
        schema.DATE,
        {
            "2024-02-29": LEAP_DAY,
            "1582-10-10": -141_432,
            "0000-01-01": -719_528,
            "-0001-01-01": -719_893,
            "+10000-01-01": 2_932_897,
        },
    ),
    "time": (schema.time("MILLIS"), {"13:05:09": 47_109_000, "13:05:09.25": 47_109_250}),
    "nanosecond time": (schema.time("NANOS"), {"00:00:00.000000001": 1}),
    "local timestamp": (schema.timestamp(), {"1969-12-31 23:59:59.999999": -1}),
    "legacy timestamp": (
        legacy(schema.timestamp("MILLIS", utc=True)),
        {"2024-02-29 00:00:00.5+00:00": LEAP_DAY * DAY * 1000 + 500},
    ),
    "int96": (schema.INT96, {"9999-12-31 23:59:59.999999999": 2_932_897 * DAY * 10**9 - 1}),
    "interval": (schema.INTERVAL, {"P11M4DT60.5S": (11, 4, 60_500), "P0M0DT0S": (0, 0, 0)}),
    "uuid": (schema.UUID, {"00010203-0405-0607-0809-0a0b0c0d0e0f": bytes(range(16))}),
    "string": (STRING, {"naïve \x01": "naïve \x01", r"a\\x00\\xff": b"a\0\xff"}),
    "surrogate and overlong": (STRING, {r"\\xed\\xa0\\x80\\xc0\\xaf": b"\xed\xa0\x80\xc0\xaf"}),
    "json": (schema.JSON, {'{"a": 1}': '{"a": 1}'}),
    "bytes": (schema.BINARY, {"é": "é", r"\\x0a\\x7f\\x5c\\xe9": b"\n\x7f\\\xe9"}),
    "unknown type": (annotated(INT32, logicalType={"NOT_YET_INVENTED": {}}), {"7": 7}),
    "list": (list_of(schema.DOUBLE), {'[1.5,null,"nan"]': [1.5, None, math.nan], "[]": []}),
    "bare repeated field": (repeated(INT32), {"[1,2]": [1, 2], "[]": []}),
    "map": (
        map_of(INT32, schema.DATE),
        {'{"2":"1970-01-01","1":null,"2":null}': [(2, 0), (1, None), (2, None)], "{}": []},
    ),
    "list of structs": (
        list_of(struct(on=schema.BOOLEAN, cost=schema.decimal(5, 2))),
        {'[{"on":true,"cost":1.50},null]': [{"on": True, "cost": 150}, None]},
    ),
}


@pytest.mark.parametrize("dictionary", [False, True], ids=["plain", "dictionary"])
@pytest.mark.parametrize("name", CASES)
def test_text_and_size(source, mount, name, dictionary):
    type_, answers = CASES[name]
    table = Table(("value", type_, answers.values()))
    expected = "".join(line + "\n" for line in answers).encode()
    assert render(table, "txt") == expected

    write(source / "t.parquet", table, dictionary=dictionary)
    view = mount(source) / "t.parquet/table.txt"
    assert view.stat().st_size == len(expected)
    assert view.read_bytes() == expected


def test_locale_and_time_zone_change_nothing(source, parquetfs):
    table = Table(("at", schema.timestamp(utc=True), [0]), ("x", schema.DOUBLE, [1234.5]))
    parquetfs.environment |= {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    text = parquetfs.cat(write(source / "t.parquet", table))
    assert text == b"at,x\n1970-01-01 00:00:00+00:00,1234.5\n"
