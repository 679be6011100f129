"""Reads anywhere in a view of many blocks, however the file is cut into groups and pages."""

import os
import random

import pytest

from support.checks import check_random_reads
from support.oracle import render
from support.program import assert_same
from support.schema import INT32, STRING, Table, list_of
from support.tables import about_a_megabyte, large_text, write_large
from support.writer import write

LAYOUTS = {
    "one page": {},
    "one group": {"page_rows": 333, "codec": "GZIP"},
    "dictionary": {"page_rows": 1000, "dictionary": True, "version": 2},
    "tiny groups": {"group_rows": 17},
}


@pytest.fixture(scope="module")
def table_and_text():
    base = about_a_megabyte()
    lists = [[row, None] * (row % 4) for row in range(base.rows)]
    table = Table(*base.columns, ("list", list_of(INT32), lists))
    table = table.take(random.Random(1).choices(range(base.rows), k=4 * base.rows))
    return table, render(table)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_offsets(source, mount, table_and_text, layout):
    table, text = table_and_text
    path = write(source / "t.parquet", table, **LAYOUTS[layout])
    for cache in ["1M", "256M"]:
        check_random_reads(mount(path, cache=cache) / "table.csv", text, random.Random(cache))


def test_reading_backwards(source, mount):
    text, step = large_text(5), 300_001
    with (mount(write_large(source / "t.parquet", 5), cache="1M") / "table.csv").open("rb") as file:
        for offset in reversed(range(0, len(text) + 2 * step, step)):
            assert_same(os.pread(file.fileno(), step, offset), text[offset : offset + step])


def test_a_value_larger_than_the_cache(source, mount):
    table = Table(("text", STRING, ["before", 'long, "quoted" ' * 200_000, "after"]))
    view = mount(write(source / "t.parquet", table), cache="1M") / "table.csv"
    assert_same(view.read_bytes(), render(table))


def test_a_tiny_cache_evicts_and_a_large_one_does_not(source, mount):
    path, evictions = write_large(source / "t.parquet", 8), {}
    for cache in ["1M", "256M"]:
        mounted = mount(path, cache=cache)
        assert_same((mounted / "table.csv").read_bytes(), large_text(8))
        evictions[cache] = mounted.status()["cache"]["evictions"]
    assert evictions["1M"] > 0 == evictions["256M"]


@pytest.mark.unsanitized
def test_offsets_past_four_gigabytes(source, mount):
    line, rows, groups = "x" * 65_535, 1000, 70
    table = Table(("text", STRING, [line] * (rows - 1) + ["y" * len(line)]))
    path = write(source / "t.parquet", table, dictionary=True, statistics=False, repeat=groups)
    with (mount(path) / "table.txt").open("rb") as file:
        assert file.seek(-65_539, os.SEEK_END) == 65_536 * rows * groups - 65_539 > 2**32
        assert file.read(5) == b"xx\nyy"
