"""summary/, against a plain evaluation of each column."""

import json
import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from support import schema, small_lakes
from support.checks import seeds
from support.generate import Generator
from support.oracle import Options, flat_columns, valid_text, value_text
from support.reshaping import order_of, without_negative_zeros
from support.schema import DOUBLE, INT64, STRING, Table
from support.writer import write

NUMBERS = ("signed", "unsigned", "decimal", "float")


def summary_of(cat, table, **options):
    rows = map(json.loads, cat(table / "summary/table.jsonl", **options).split(b"\n")[:-1])
    return {row["column"]: row for row in rows}


def histogram_of(values):
    low, high = min(values), max(values)
    bins = Counter(min((value - low) * 10 // (high - low or 1), 9) for value in values)
    most = max(bins.values())
    return "".join(
        "▂▃▄▅▆▇█"[(bins[i] * 6 + most // 2) // most] if bins[i] else "▁" for i in range(10)
    )


def check_column(found, type_, values):
    def text(value):
        return value_text(type_, value, Options())

    present = [value for value in values if value is not None]
    if type_.physical:
        present = without_negative_zeros(present)
    ranked = sorted(
        present, key=lambda v: order_of(type_, v) if type_.physical else text(v).encode()
    )
    counts = Counter(map(text, ranked))
    assert (found["nulls"], found["distinct"]) == (len(values) - len(present), str(len(counts)))
    top, top_count = counts.most_common(1)[0] if counts else (None, None)
    assert found["top_count"] == top_count
    assert found["top"] == top or top.startswith(found["top"].removesuffix("…"))
    ends = [text(ranked[0]), text(ranked[-1])] if ranked and type_.physical else [None, None]
    assert [found["min"], found["max"]] == ends
    if type_.kind in NUMBERS and present and all(map(math.isfinite, present)):
        exact = [Fraction(value) / 10**type_.scale for value in present]
        tolerance = float(max(map(abs, exact))) * (1e-3 if type_.length == 2 else 1e-15)
        assert found["mean"] == pytest.approx(float(sum(exact) / len(exact)), abs=tolerance)
    has_bins = type_.kind in (*NUMBERS, "date", "time", "timestamp")
    assert len(found["histogram"] or "") == 10 * (has_bins and any(map(math.isfinite, present)))


@pytest.mark.parametrize("seed", seeds(20))
def test_random_tables(source, cat, seed):
    rng = random.Random(seed)
    table = Generator(rng).table(rng.choice([0, 1, 300]))
    path = write(source / "t.parquet", table, dictionary=rng.random() < 0.5, group_rows=70)
    found, columns = summary_of(cat, path), list(flat_columns(table.columns))
    assert list(found) == [valid_text(name) for name, _, _ in columns]
    for row, (_, type_, values) in zip(found.values(), columns):
        check_column(row, type_, values)


def test_either_side_of_ten_thousand_values(source, cat):
    rng, rows = random.Random(1), 40_000
    skewed = [int(rng.expovariate(1e-7)) - 10**7 for _ in range(rows)]
    table = Table(
        ("exact", INT64, [n % 10_001 or None for n in range(rows)]),
        ("over", INT64, [n % 10_001 for n in range(rows)]),
        ("skewed", INT64, skewed),
        ("f", DOUBLE, [n / 4 for n in skewed]),
        ("s", STRING, [f"{n:x}" for n in range(rows)]),
    )
    path = write(source / "t.parquet", table, group_rows=9000)
    found = summary_of(cat, path)

    check_column(found["exact"], *table.columns[0][1:])
    for name, type_, values in table.columns[1:]:
        row = found[name]
        assert row["distinct"][0] == "~" and (row["top"], row["top_count"]) == (None, None)
        assert int(row["distinct"][1:]) == pytest.approx(len(set(values)), rel=0.02)
        assert [row["min"], row["max"]] == [str(min(values)), str(max(values))]
        if type_ != STRING:
            assert (row["mean"], row["histogram"]) == (sum(values) / rows, histogram_of(values))
    assert summary_of(cat, path, threads=1, cache="1M") == found


def test_later_steps_take_its_numbers_as_numbers(source, cat):
    counts = {"a": 9, "b": 120_000, "c": 30_000, "d": 100}
    table = Table(*[(name, INT64, [n % k for n in range(120_000)]) for name, k in counts.items()])
    summary = write(source / "t.parquet", table) / "summary"
    kept = {
        "sort/-distinct": "bcda",
        "sort/max": "adcb",
        "sort/column/where/distinct>50000": "b",
        "where/distinct<50000": "acd",
        "where/max>100": "bc",
        "where/distinct>$.mean": "abcd",
    }
    for steps, names in kept.items():
        assert cat(summary / steps / "columns/column.txt").decode().split() == list(names)


def test_its_numbers_are_numbers_to_a_spreadsheet(source, mount):
    table = Table(("f", DOUBLE, [-1.234, 2.5, 2.5]), ("s", STRING, ["=1.5", "a.b", "a.b"]))
    write(source / "p=-0.5/t.parquet", table)
    steps = "_all/summary/select/min,max,top"
    sheet = next((mount(source, delimiter="semicolon") / steps / "sheets").glob("*.csv"))
    assert sheet.stat().st_size == len(sheet.read_bytes())
    rows = ["-1,234;2,5;2,5", "'=1.5;a.b;a.b", "-0,5;-0,5;-0,5"]
    assert sheet.read_text().splitlines()[1:] == rows
    plain = mount(source, decimal="comma") / steps
    assert (plain / "table.csv").read_text().splitlines()[1] == '"-1,234","2,5","2,5"'
    assert (plain / "table.txt").read_text().startswith("-1.234\t2.5\t2.5\n")


def test_long_values_are_cut_but_told_apart(source, cat):
    texts = ["é" * 2000 + ending for ending in "abb"]
    table = Table(("s", STRING, texts), ("b", schema.BINARY, [b"x" * 99] * 3))
    found = summary_of(cat, write(source / "t.parquet", table))
    assert (found["s"]["distinct"], found["s"]["top_count"]) == ("2", 2)
    assert (found["s"]["top"], found["b"]["min"]) == ("é" * 511 + "…", "x" * 64 + "…")


def test_below_steps_and_on_lakes(source, cat, mount):
    small_lakes.delta_commits(source / "lake")
    lake = mount(source) / "lake/_all"
    assert (lake / "summary.csv").read_text().splitlines() == [
        "column,type,nulls,distinct,min,max,mean,top,top_count,histogram",
        "id,int64,0,3,1,4,2.6666666666666665,1,1,█▁▁▁▁▁█▁▁█",
        "day,date,1,1,2024-02-29,2024-02-29,,2024-02-29,2,█▁▁▁▁▁▁▁▁▁",
    ]
    steps = "where/id>1/count/day/summary/where/distinct<10/sort/column/select/column,max"
    assert (lake / steps / "table.txt").read_text() == "count\t1\nday\t2024-02-29\n"
