"""Every type that each program can write, compared with what that program reads back."""

import datetime
import decimal
import json
import math
import os
import pickle
import random
import re
import shutil
import subprocess
import uuid
from pathlib import Path

import duckdb
import numpy
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.checks import seeds
from support.program import unavailable
from support.steps import path_of, quoted

ROWS = 60
UNITS = ["s", "ms", "us", "ns"]
ZONES = ["UTC", "Asia/Tokyo", "Europe/Paris", "America/St_Johns", "Pacific/Chatham"]
MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
FREQUENCIES = [f"{unit}-{month}" for unit in "YQ" for month in MONTHS]
FREQUENCIES += [f"W-{day}" for day in ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]]
FREQUENCIES += ["M", "3M", "B", "D", "2D", "h", "min", "15min", "s", "ms", "us", "ns"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def shown_as(value):
    """What table.jsonl has, under binary=hex, for a single value that a program has read."""
    match value:
        case datetime.datetime() | datetime.time():
            text = value.isoformat().replace("T", " ")
            return re.sub(r"(\.\d*[1-9])0*", r"\1", text)
        case pandas.Timedelta():
            return decimal.Decimal(int(value.asm8.view("i8"))).scaleb(-3 * UNITS.index(value.unit))
        case datetime.timedelta():
            return decimal.Decimal(value // datetime.timedelta(microseconds=1)).scaleb(-6)
        case datetime.date() | pandas.Period() | uuid.UUID():
            return str(value)
        case bytes() | bytearray():
            return value.hex()
    return value


def agrees(ours, theirs):
    if isinstance(theirs, pandas.Interval):
        theirs = {"left": theirs.left, "right": theirs.right}
    if isinstance(theirs, dict):
        theirs = [(str(shown_as(key)), value) for key, value in theirs.items()]
    if isinstance(theirs, list | tuple | numpy.ndarray):
        ours = list(ours.items()) if isinstance(ours, dict) else ours
        return ours is not None and len(ours) == len(theirs) and all(map(agrees, ours, theirs))
    if pandas.isna(theirs):
        return ours is None or ours == "nan"
    if isinstance(theirs, float | numpy.floating):
        widths = [numpy.float64, numpy.float32, numpy.float16]
        return any(float(width(ours)) == float(theirs) for width in widths)
    is_boolean = isinstance(theirs, bool | numpy.bool_)
    return ours == shown_as(theirs) and isinstance(ours, bool) == is_boolean


def check_file(cat, path, columns, rng):
    """`columns` has the values that the writer reads back, by name."""
    lines = cat(path / "table.jsonl", binary="hex").splitlines()
    rows = [json.loads(line, parse_float=decimal.Decimal) for line in lines]
    assert list(rows[0]) == list(columns)
    assert "remark" not in json.loads(cat(path / "metadata.json"))
    searches, expected = [], ""
    for name, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            assert agrees(row[name], value), (path.name, name, row[name], value)
        shown = [row[name] for row in rows]
        is_nested = any(isinstance(value, list | dict) for value in shown)
        if not is_nested and (wanted := rng.choice(shown)):
            step = path_of("where", f"{quoted(name)}={quoted(str(wanted))}")
            searches.append(path / step / "select/position/table.csv")
            kept = [row["position"] for row in rows if row[name] == wanted]
            expected += "".join(f"{line}\n" for line in ["position", *kept])
    assert cat(*searches, binary="hex").decode() == expected


def integers(rng, low, high):
    """Both ends, and numbers of every size, some of which end in zeros."""
    sized = (rng.randint(low, high) >> rng.randrange(high.bit_length()) for _ in range(ROWS - 2))
    rounded = [n - int(math.fmod(n % 10**9, 10 ** rng.randrange(10))) for n in sized]
    return [low, high, *[max(n, low) for n in rounded]]


def integers_of(rng, dtype):
    return integers(rng, int(numpy.iinfo(dtype).min), int(numpy.iinfo(dtype).max))


def ticks(rng, unit):
    """From 1906 to 2033."""
    most = 2 * 10 ** (9 + 3 * UNITS.index(unit))
    return integers(rng, -most, most)


def with_nulls(rng, values):
    return [None if number and rng.random() < 0.1 else v for number, v in enumerate(values)]


def words(rng):
    return with_nulls(rng, [rng.choice(["a", "naïve", 'x,"y"', "東京"]) for _ in range(ROWS)])


def pandas_frame(rng, timedelta_units):
    """What both engines can write."""
    columns = {"position": range(ROWS), "bool": [rng.random() < 0.5 for _ in range(ROWS)]}
    for dtype in INTEGERS:
        masked = dtype.capitalize().replace("Ui", "UI")
        columns[dtype] = numpy.array(integers_of(rng, dtype), dtype)
        columns[masked] = pandas.array(with_nulls(rng, integers_of(rng, dtype)), masked)
    for dtype in ("float16", "float32", "float64"):
        columns[dtype] = numpy.array([rng.uniform(-99, 99) for _ in range(ROWS)], dtype)
    for unit in UNITS:
        counts = with_nulls(rng, ticks(rng, unit))
        stamps = pandas.Series(numpy.array(counts, f"datetime64[{unit}]"))
        columns[f"datetime {unit}"] = stamps
        zone = rng.choice([*ZONES, datetime.timezone(datetime.timedelta(minutes=-150))])
        columns[f"zoned {unit}"] = stamps.dt.tz_localize("UTC").dt.tz_convert(zone)
        if unit in timedelta_units:
            columns[f"timedelta {unit}"] = numpy.array(counts, f"timedelta64[{unit}]")
    columns["boolean"] = pandas.array(with_nulls(rng, columns["bool"]), "boolean")
    columns["object"] = pandas.Series(words(rng), dtype=object)
    categories = pandas.Index(columns["object"].dropna().unique(), dtype=object)
    columns["category"] = pandas.Categorical(columns["object"], categories)
    columns["bytes"] = [rng.randbytes(3) for _ in range(ROWS)]
    start, step = rng.randrange(-99, 3000), rng.choice([1, 5, -2])
    frame = pandas.DataFrame(columns)
    return frame.set_axis(pandas.RangeIndex(start, start + ROWS * step, step, name="index"))


def read_by_pandas(path, engine):
    frame = pandas.read_parquet(path, engine=engine)
    return {name: list(frame[name]) for name in frame} | {frame.index.name: list(frame.index)}


def by_pandas(rng, path):
    more = {
        "str": pandas.array(words(rng), "str"),
        "Float64": pandas.array(with_nulls(rng, [rng.random() for _ in range(ROWS)]), "Float64"),
        "nested interval": pandas.interval_range(pandas.Timedelta(0), periods=ROWS, freq="90min"),
        "date": [datetime.date.fromordinal(n) for n in integers(rng, 1, 3_000_000)],
        "decimal": [decimal.Decimal(n).scaleb(-3) for n in ticks(rng, "s")],
    }
    for frequency in FREQUENCIES:
        most = {"Y": 3000, "Q": 12_000, "M": 36_000, "n": 2**62}.get(frequency[0], 300_000)
        periods = pandas.PeriodIndex.from_ordinals(integers(rng, -most, most), freq=frequency)
        more[f"period {frequency}"] = periods.where(numpy.arange(ROWS) != 7)
    frame = pandas_frame(rng, UNITS)
    frame = pandas.concat([frame, pandas.DataFrame(more).set_axis(frame.index)], axis=1)
    frame.to_parquet(path, row_group_size=20)
    return read_by_pandas(path, "pyarrow")


def by_fastparquet(rng, path):
    """It cannot read back its own seconds, nor its timedeltas of milliseconds."""
    frame = pandas_frame(rng, ["us", "ns"]).drop(columns=["datetime s", "zoned s"])
    required = [name for name in frame if re.match("datetime|zoned|timedelta", name)]
    nullable = [name for name in frame if name not in required or rng.random() < 0.5]
    frame.to_parquet(path, engine="fastparquet", has_nulls=nullable, row_group_offsets=20)
    return read_by_pandas(path, "fastparquet")


def by_polars(rng, path):
    def series(values, dtype):
        return polars.Series(with_nulls(rng, values), dtype=dtype)

    columns = {"position": range(ROWS), "null": [None] * ROWS}
    for dtype in INTEGERS:
        name = dtype.capitalize().replace("Ui", "UI")
        columns[dtype] = series(integers_of(rng, dtype), getattr(polars, name))
    columns["int128"] = series(integers(rng, -(2**127), 2**127 - 1), polars.Int128)
    columns["uint128"] = series(integers(rng, 0, 2**128 - 1), polars.UInt128)
    for dtype in (polars.Float16, polars.Float32, polars.Float64):
        columns[str(dtype)] = series([rng.uniform(-99, 99) for _ in range(ROWS)], dtype)
    for dtype in (polars.String, polars.Categorical, polars.Enum(["東京", "a", "naïve", 'x,"y"'])):
        columns[str(dtype)[:4]] = series(words(rng), dtype)
    for unit in UNITS[1:]:
        # Its Python values stop at microseconds.
        counts = series(
            [n * 1000 if unit == "ns" else n for n in ticks(rng, min(unit, "us", key=UNITS.index))],
            polars.Int64,
        )
        columns[f"duration {unit}"] = counts.cast(polars.Duration(unit))
        columns[f"datetime {unit}"] = counts.cast(polars.Datetime(unit))
        columns[f"zoned {unit}"] = counts.cast(polars.Datetime(unit, rng.choice(ZONES)))
    frame = polars.DataFrame(columns).with_columns(
        date=polars.col("datetime us").dt.date(),
        time=polars.col("datetime us").dt.time(),
        boolean=polars.col("int8") > 0,
        binary=polars.col("Stri").cast(polars.Binary),
        decimal=polars.col("int32").cast(polars.Decimal(20, 3)),
    )
    whole = polars.struct(polars.exclude("null"))
    frame = frame.with_columns(
        nested=whole,
        nested_list=polars.concat_list(whole, whole),
        nested_array=polars.concat_arr("duration ms", "duration ms"),
    )
    frame.write_parquet(path, row_group_size=20)
    return polars.read_parquet(path).to_dict(as_series=False)


def by_pyarrow(rng, path):
    def array(values, type_):
        return pa.array(with_nulls(rng, values), type_)

    columns = {"position": pa.array(range(ROWS)), "null": pa.nulls(ROWS)}
    columns |= {name: array(integers_of(rng, name), name) for name in INTEGERS}
    for name in ("float16", "float32", "float64"):
        columns[name] = pa.array(numpy.array([rng.uniform(-99, 99) for _ in range(ROWS)], name))
    for name in ("string", "large_string", "string_view", "binary", "large_binary", "binary_view"):
        columns[name] = array(words(rng), name)
    for make, digits in [
        (pa.decimal32, 9),
        (pa.decimal64, 18),
        (pa.decimal128, 38),
        (pa.decimal256, 76),
    ]:
        numbers = [
            decimal.Decimal(f"{n}e-4") for n in integers(rng, 1 - 10**digits, 10**digits - 1)
        ]
        columns[f"decimal {digits}"] = array(numbers, make(digits, 4))
    for unit in UNITS:
        columns[f"duration {unit}"] = array(ticks(rng, unit), pa.duration(unit))
        columns[f"timestamp {unit}"] = array(ticks(rng, unit), pa.timestamp(unit))
        zone = rng.choice([*ZONES, "+05:45", "-08:00"])
        columns[f"zoned {unit}"] = array(ticks(rng, unit), pa.timestamp(unit, zone))
        clock = pa.time32(unit) if unit in ("s", "ms") else pa.time64(unit)
        columns[f"time {unit}"] = columns["timestamp s"].cast(clock)
    columns |= {name: columns["timestamp s"].cast(name) for name in ("date32", "date64")}
    columns["bool"] = columns["int8"].cast("bool")
    columns["fixed"] = array([rng.randbytes(16) for _ in range(ROWS)], pa.binary(16))
    extensions = {"int8": pa.bool8(), "fixed": pa.uuid(), "string": pa.json_()}
    extensions["duration ms"] = pa.opaque(pa.duration("ms"), "a type", "a vendor")
    columns |= {
        str(t): pa.ExtensionArray.from_storage(t, columns[n]) for n, t in extensions.items()
    }

    flat = [name for name in columns if "view" not in name]
    whole = pa.StructArray.from_arrays([columns[name] for name in flat], flat)
    offsets, ones = range(ROWS + 1), [1] * ROWS
    columns |= {
        "dictionary": columns["string"].dictionary_encode(),
        "nested": whole,
        "nested list": pa.ListArray.from_arrays(offsets, whole),
        "nested large list": pa.LargeListArray.from_arrays(offsets, whole),
        "nested fixed list": pa.FixedSizeListArray.from_arrays(whole, 1),
        "nested view": pa.ListViewArray.from_arrays(offsets[:-1], ones, whole),
        "nested large view": pa.LargeListViewArray.from_arrays(offsets[:-1], ones, whole),
        "nested map": pa.MapArray.from_arrays(offsets, ["key"] * ROWS, whole),
        "nested tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(numpy.ones((ROWS, 2, 2))),
    }
    pq.write_table(pa.table(columns), path, row_group_size=20, write_page_index=True)
    return pq.read_table(path).to_pydict()


def by_duckdb(rng, path):
    """DuckDB has a table of all its types, with the least and the greatest value of each."""
    with duckdb.connect() as database:
        database.execute("SET TimeZone = 'UTC'")
        others = {
            "position": "row_number() OVER ()",
            "interval": f"INTERVAL {rng.randrange(10**8)}1 MILLISECONDS + INTERVAL 14 MONTHS",
            "timestamp_s": "'2024-02-29 13:05:09'::TIMESTAMP_S",
            "timestamp_ms": "'2024-02-29 13:05:09.25'::TIMESTAMP_MS",
            "variant": "{'z': 1, 'a': {'y': [2], 'b': 'infinity'::DATE}}::VARIANT",
        }
        for name in ("date", "timestamp", "timestamp_ns", "timestamptz"):
            choices = f"['infinity', '-infinity', '{rng.randrange(1700, 2200)}-02-03']"
            others[name] = f"{choices}[row_number() OVER ()]::{name}"
        # Python has no values for the ends of these, and Parquet no negative intervals.
        replaced = "interval|date|timestamp|time_tz|^time$|double_array|fixed_.*array|union|^map$"
        chosen = ", ".join(f"{text} AS {quoted(name)}" for name, text in others.items())
        query = f"SELECT {chosen}, COLUMNS(c -> NOT regexp_matches(c, '{replaced}')), "
        query += "'13:05:09.25'::TIME AS time, MAP {'k': [1]} AS map FROM test_all_types()"
        database.execute(f"COPY ({query}) TO '{path}'")
        texts = ", ".join(
            f"{name}::VARCHAR AS {name}" for name in ("date", "timestamp", "timestamp_ns")
        )
        texts += """, replace(timestamptz::VARCHAR, '+00', '+00:00') AS timestamptz,
            replace(varchar, chr(0), '\\x00') AS varchar, variant::JSON AS variant,
            format('P{}M0DT{}S', 12 * year(interval) + month(interval),
                   epoch(interval - INTERVAL 14 MONTHS)) AS interval"""
        result = database.execute(f"SELECT * REPLACE ({texts}) FROM '{path}'")
        columns = dict(zip([column[0] for column in result.description], zip(*result.fetchall())))
    in_order = {"object_pairs_hook": lambda pairs: dict(sorted(pairs))}
    return columns | {"variant": [json.loads(text, **in_order) for text in columns["variant"]]}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("write", [by_pandas, by_fastparquet, by_polars, by_pyarrow, by_duckdb])
def test_we_read_what_the_writer_reads(source, cat, write, seed):
    rng = random.Random(f"{write.__name__} {seed}")
    check_file(cat, source / "t.parquet", write(rng, source / "t.parquet"), rng)


def test_a_level_of_an_index_that_pandas_makes_a_range(source, cat):
    frame = pandas.DataFrame({"year": [2021, 2022], "city": ["a", "b"], "n": [7, 9]})
    levels = [pandas.RangeIndex(2021, 2023, name="year"), frame.pop("city")]
    frame.drop(columns="year").set_index(levels).to_parquet(source / "t.parquet")
    assert cat(source / "t.parquet/table.csv") == b"n,year,city\n7,2021,a\n9,2022,b\n"


def test_we_read_what_spark_reads(source, cat):
    python = shutil.which(os.environ.get("PYSPARK_PYTHON", ""))
    python = python or unavailable("PYSPARK_PYTHON is not set")
    seed = seeds(1)[0]
    script = Path(__file__).with_name("write_spark.py")
    subprocess.run([python, script, source, str(seed)], check=True, cwd=source)
    readings = pickle.loads((source / "readings").read_bytes())
    assert len(readings) >= 4
    for name, columns in readings.items():
        (path,) = (source / name).glob("*.parquet")
        check_file(cat, path, columns, random.Random(seed))
