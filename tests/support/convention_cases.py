"""For each convention of a writer: a column as it is stored, and as it must be shown."""

import datetime
import json
import struct
from dataclasses import dataclass, field

from support import schema, variant
from support.conventions import (
    arrow_duration,
    arrow_extension,
    arrow_int,
    arrow_keys,
    arrow_period,
    arrow_struct,
    arrow_temporal,
    arrow_timestamp,
    arrow_type,
    pandas_keys,
    spark_keys,
    spark_struct,
)
from support.schema import BINARY, DATE, INT32, INT64, INT96, Table, list_of, required, timestamp
from support.writer import Settings

INSTANT = timestamp("MICROS", utc=True)
NOT_A_TIME = -(2**63)
FASTPARQUET = "fastparquet-python version 2025.12.0 (build 0)"
DUCKDB = "DuckDB version v1.5.1 (build c5a1be0)"
UNMARKED_VARIANT = schema.struct(value=BINARY, metadata=BINARY)


@dataclass
class Case:
    type: schema.Type
    values: list  # of (stored, shown); a column of single values is in ascending order
    name: str  # in schema.txt
    metadata: dict = field(default_factory=dict)
    writer: str = Settings.created_by

    @property
    def table(self):
        return Table(("a", self.type, [stored for stored, _ in self.values]))

    @property
    def settings(self):
        return {"metadata": self.metadata, "created_by": self.writer}


def micros(text):
    since = datetime.datetime.fromisoformat(text) - datetime.datetime(1970, 1, 1)
    return since // datetime.timedelta(microseconds=1)


def nanos(text):
    return 1000 * micros(text)


def days(text):
    return micros(text) // 86_400_000_000


def by_arrow(type_, arrow, name, *values):
    return Case(type_, list(values), name, arrow_keys(a=arrow))


def period(frequency, name, *values):
    return by_arrow(INT64, arrow_period(frequency), f"period({name})", *values)


def wide(number):
    return number.to_bytes(16, "little", signed=number < 0), str(number)


def encoded(keys, value):
    return {"metadata": variant.metadata(keys), "value": value}


def labels(feature):
    return {"huggingface": json.dumps({"info": {"features": {"a": feature}}})}


CLASSES = {"names": ["neg", 'p"os'], "_type": "ClassLabel"}
ONE = variant.primitive(3, b"\1")
JULIAN_1000 = (days("1000-01-06"), "1000-01-01")

CASES = {
    "seconds": by_arrow(
        INT64, arrow_duration("s"), "duration(s)", (-86400, "-86400"), (0, "0"), (90, "90")
    ),
    "millis": by_arrow(
        INT64,
        arrow_duration("ms"),
        "duration(ms)",
        (-500, "-0.5"),
        (0, "0"),
        (100_000, "100"),
        (1656805, "1656.805"),
    ),
    "nanos": by_arrow(
        INT64,
        arrow_duration("ns"),
        "duration(ns)",
        (-(2**63), "-9223372036.854775808"),
        (10, "0.00000001"),
        (10**18, "1000000000"),
    ),
    "zone": by_arrow(
        INSTANT,
        arrow_timestamp("us", "Europe/Paris"),
        "timestamp(us, Europe/Paris)",
        (micros("2024-10-27 00:30"), "2024-10-27 02:30:00+02:00"),
        (micros("2024-10-27 01:30"), "2024-10-27 02:30:00+01:00"),
    ),
    "offset": by_arrow(
        INSTANT,
        arrow_timestamp("ns", "-0330"),
        "timestamp(us, -03:30)",
        (0, "1969-12-31 20:30:00-03:30"),
    ),
    "zone of int96": by_arrow(
        INT96,
        arrow_timestamp("ns", "Asia/Tokyo"),
        "timestamp(ns, Asia/Tokyo, int96)",
        (0, "1970-01-01 09:00:00+09:00"),
    ),
    "arrow-rs timestamp": by_arrow(
        INT64,
        arrow_timestamp("s", "+01:00"),
        "timestamp(ms, +01:00)",
        (-1, "1970-01-01 00:59:59+01:00"),
        (5, "1970-01-01 01:00:05+01:00"),
    ),
    "arrow-rs time": by_arrow(
        INT32, arrow_temporal(9, "s"), "time(ms, not UTC)", (3661, "01:01:01")
    ),
    "arrow-rs date": by_arrow(
        INT64, arrow_type(8), "date", (-86_400_000, "1969-12-31"), (0, "1970-01-01")
    ),
    "arrow-rs interval": by_arrow(
        schema.INTERVAL, arrow_type(11), "interval", ((0, 2**32 - 2, 2**32 - 500), "P0M-2DT-0.5S")
    ),
    "bool8": by_arrow(
        schema.integer(8),
        arrow_extension("arrow.bool8", arrow_int(8)),
        "boolean",
        (0, "false"),
        (-3, "true"),
    ),
    "int128": by_arrow(
        schema.fixed(16),
        arrow_int(128),
        "decimal(39, 0) (int128)",
        *map(wide, [-(2**127), -5, 256, 2**127 - 1]),
    ),
    "uint128": by_arrow(
        schema.fixed(16),
        arrow_int(128, False),
        "decimal(39, 0) (uint128)",
        *map(wide, [1, 256, 2**128 - 1]),
    ),
    "wkb": by_arrow(
        BINARY,
        arrow_extension("geoarrow.wkb", arrow_type(4)),
        "geometry",
        (struct.pack("<BI2d", 1, 1, 1, 2), "POINT (1 2)"),
    ),
    "uuid": by_arrow(
        schema.fixed(16),
        arrow_extension("arrow.uuid", arrow_type(15)),
        "uuid",
        (bytes(16), "00000000-0000-0000-0000-000000000000"),
    ),
    "other extension": by_arrow(
        INT64,
        arrow_extension("my.type", arrow_duration("ms")),
        "duration(ms) (storage of my.type)",
        (5, "0.005"),
    ),
    "years": period("A-JUN", "Y-JUN", (-1971, "-1"), (-971, "999"), (54, "2024")),
    "quarters": period("Q-MAR", "Q-MAR", (-1, "1969Q4"), (215, "2023Q4")),
    "months": period("3M", "M", (-1, "1969-12"), (648, "2024-01")),
    "weeks": period(
        "W-WED", "W-WED", (0, "1969-12-25/1969-12-31"), (2818, "2023-12-28/2024-01-03")
    ),
    "business days": period("B", "B", (-4, "1969-12-26"), (1, "1970-01-02"), (2, "1970-01-05")),
    "hours": period("H", "h", (-1, "1969-12-31 23:00"), (25, "1970-01-02 01:00")),
    "period of millis": period(
        "ms", "ms", (-1, "1969-12-31 23:59:59.999"), (1000, "1970-01-01 00:00:01.000")
    ),
    "unknown period": by_arrow(
        INT64, arrow_period("SMS"), "int64 (storage of pandas.period)", (5, "5")
    ),
    "nested in Arrow": by_arrow(
        list_of(schema.map_of(INT64, schema.struct(t=INSTANT, b=schema.integer(8)))),
        arrow_type(
            26,
            item=arrow_type(
                17,
                entries=arrow_struct(
                    k=arrow_period("M"),
                    v=arrow_struct(
                        t=arrow_timestamp("us", "Asia/Tokyo"),
                        b=arrow_extension("arrow.bool8", arrow_int(8)),
                    ),
                ),
            ),
        ),
        "list<map<period(M) not null, struct<t: timestamp(us, Asia/Tokyo), b: boolean>>>",
        (
            [{0: {"t": 0, "b": 1}, 1: None, 2: {}}, None],
            '[{"1970-01":{"t":"1970-01-01 09:00:00+09:00","b":true},'
            '"1970-02":null,"1970-03":{"t":null,"b":null}},null]',
        ),
    ),
    "timedelta": Case(
        required(schema.time()),
        [(NOT_A_TIME, ""), (90_500_000, "90.5")],
        "duration(us)",
        writer=FASTPARQUET,
    ),
    "timedelta of seconds": Case(
        schema.time(),
        [(90, "90")],
        "duration(s)",
        pandas_keys(a={"numpy_type": "timedelta64[s]"}),
        FASTPARQUET,
    ),
    "NaT": Case(
        required(INSTANT),
        [(NOT_A_TIME, ""), (0, "1970-01-01 05:30:00+05:30")],
        "timestamp(us, +05:30)",
        pandas_keys(a={"metadata": {"timezone": "+05:30"}}),
        FASTPARQUET,
    ),
    "NaT in int96": Case(
        required(INT96),
        [(NOT_A_TIME, ""), (0, "1970-01-01 00:00:00")],
        "timestamp(ns, not UTC, int96)",
        writer=FASTPARQUET,
    ),
    "naive in old pandas": Case(
        INSTANT,
        [(0, "1970-01-01 00:00:00")],
        "timestamp(us, not UTC)",
        pandas_keys(a={"pandas_type": "datetime"}),
        FASTPARQUET,
    ),
    "padded text": Case(
        schema.logical("string", schema.FIXED, "STRING", length=3),
        [("a\0\0", "a"), ("abc", "abc")],
        "string",
        writer=FASTPARQUET,
    ),
    "labels": Case(INT64, [(1, "1")], 'int64 (labels ["neg", "p\\"os"])', labels(CLASSES)),
    "labels in a list": Case(
        list_of(INT64),
        [([1], "[1]")],
        'list<int64 (labels ["neg", "p\\"os"])>',
        labels({"feature": CLASSES, "_type": "Sequence"}),
    ),
    "Spark's int96": Case(
        INT96,
        [(nanos("1000-01-01"), "1000-01-01 00:00:00+00:00")],
        "timestamp(ns, UTC, int96)",
        spark_keys(version="3.1.0"),
    ),
    "int96 of Spark 3.0": Case(
        INT96,
        [(nanos("1000-01-06"), "1000-01-01 00:00:00+00:00")],
        "timestamp(ns, UTC, int96)",
        spark_keys(version="3.0.3"),
    ),
    "date of Spark 3.0": Case(
        DATE, [(days("1000-01-06"), "1000-01-06")], "date", spark_keys(version="3.0.3")
    ),
    "date of Spark 2.4": Case(
        DATE,
        [
            (-719165, "0000-12-31"),
            JULIAN_1000,
            (days("1582-10-14"), "1582-10-04"),
            (days("1582-10-15"), "1582-10-15"),
        ],
        "date",
        spark_keys(version="2.4.8"),
    ),
    "date of Spark 2.2": Case(
        DATE, [JULIAN_1000], "date", spark_keys(), "parquet-mr version 1.8.2 (build c6522788)"
    ),
    "legacy timestamp": Case(
        timestamp("MILLIS", utc=True),
        [
            (micros("1899-12-30 11:00") // 1000, "1899-12-30 11:50:39+00:00"),
            (micros("1900-01-01") // 1000, "1900-01-01 00:00:00+00:00"),
        ],
        "timestamp(ms, UTC)",
        spark_keys(version="10.0.0", legacyDateTime="", timeZone="Europe/Paris"),
    ),
    **{
        f"legacy in {city}": Case(
            INT96,
            [(nanos("1800-01-01"), f"1800-01-01 {clock}+00:00")],
            "timestamp(ns, UTC, int96)",
            spark_keys(version="3.4.0", legacyINT96="", timeZone=f"{area}/{city}"),
        )
        # Java has Brussels' past for the one. The other has changed its standard time since.
        for area, city, clock in [
            ("Europe", "Amsterdam", "00:42:30"),
            ("Asia", "Almaty", "00:52:12"),
        ]
    },
    "legacy without a zone": Case(
        timestamp(),
        [(micros("1000-01-06"), "1000-01-06 00:00:00")],
        "timestamp(us, not UTC)",
        spark_keys(version="4.0.0", legacyDateTime=""),
    ),
    "Spark's months": Case(
        INT32,
        [(-14, "P-14M0DT0S"), (9, "P9M0DT0S"), (14, "P14M0DT0S")],
        "interval(months)",
        spark_keys({"a": "interval year"}, version="4.0.0"),
    ),
    "nested in Spark": Case(
        list_of(schema.struct(d=INT64, v=UNMARKED_VARIANT)),
        [([{"d": 1500, "v": encoded([], ONE)}], '[{"d":0.0015,"v":1}]')],
        "list<struct<d: duration(us), v: variant>>",
        spark_keys(
            {
                "a": {
                    "type": "array",
                    "elementType": spark_struct(d="interval minute to second", v="variant"),
                }
            },
            version="4.0.0",
        ),
    ),
    "Hive's zone": Case(
        INT96,
        [
            (nanos("2024-01-02 03:30"), "2024-01-01 22:30:00"),
            (nanos("2024-06-02 03:30"), "2024-06-01 23:30:00"),
        ],
        "timestamp(ns, not UTC, int96)",
        {"writer.time.zone": "America/New_York"},
    ),
    "Hive's merged zone": Case(
        INT96,
        [(nanos("1947-07-01"), "1947-07-01 02:00:00")],
        "timestamp(ns, not UTC, int96)",
        {"writer.time.zone": "Europe/Stockholm"},
    ),
    "Hive's calendar": Case(
        INT96,
        [(nanos("1000-01-06 11:00"), "1000-01-01 12:00:00")],
        "timestamp(ns, not UTC, int96)",
        {
            "writer.time.zone": "Europe/Paris",
            "writer.model.name": "4.0.0",
            "writer.zone.conversion.legacy": "true",
        },
    ),
    "Hive's dates": Case(
        DATE, [JULIAN_1000], "date", {"writer.time.zone": "UTC", "writer.date.proleptic": "false"}
    ),
    "Drill 1.4": Case(
        DATE,
        [(4881176 + days("1900-01-01"), "1900-01-01"), (0, "1970-01-01"), (4881177, "1970-01-02")],
        "date",
        {"drill.version": "1.4.0"},
    ),
    "Drill 1.10": Case(
        DATE,
        [(4881176, "+15334-03-17")],
        "date",
        {"drill.version": "1.10.0", "drill-writer.version": "2"},
    ),
    "perhaps Drill": Case(
        DATE,
        [(4881176, "1970-01-01"), (days("9999-12-31"), "9999-12-31")],
        "date",
        writer="parquet-mr",
    ),
    "infinite dates": Case(
        DATE,
        [(1 - 2**31, "-infinity"), (0, "1970-01-01"), (2**31 - 1, "infinity")],
        "date",
        writer=DUCKDB,
    ),
    "infinite nanos": Case(
        timestamp("NANOS", utc=True),
        [
            (1 - 2**63, "-infinity"),
            (2**63 - 2, "2262-04-11 23:47:16.854775806+00:00"),
            (2**63 - 1, "infinity"),
        ],
        "timestamp(ns, UTC)",
        writer=DUCKDB,
    ),
    "the last nanosecond": Case(
        timestamp("NANOS"), [(2**63 - 1, "2262-04-11 23:47:16.854775807")], "timestamp(ns, not UTC)"
    ),
    "DuckDB's variant": Case(
        schema.annotated(UNMARKED_VARIANT, logicalType={"VARIANT": {}}),
        [
            (
                encoded(
                    [b"b", b"a"],
                    variant.object_({0: ONE, 1: variant.primitive(11, b"\xff\xff\xff\x7f")}),
                ),
                '{"a":"infinity","b":1}',
            )
        ],
        "variant",
        writer=DUCKDB,
    ),
    "parquet-java's interval": Case(
        schema.annotated(schema.INTERVAL, logicalType={"UNKNOWN": {}}),
        [((1, 2, 3000), "P1M2DT3S")],
        "interval",
    ),
    "uint8": Case(
        schema.integer(8, False), [(7, "7"), (2**32 - 56, "200"), (2**32 - 1, "255")], "uint8"
    ),
    "int16": Case(schema.integer(16), [(65535, "-1"), (7, "7")], "int16"),
    "no bytes": Case(required(schema.fixed(0)), [(b"", '""')], "binary(0)"),
}
