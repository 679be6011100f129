"""Ready-made tables."""

import functools
import random

from support.oracle import render
from support.schema import DOUBLE, INT64, STRING, Table, list_of, required, struct
from support.writer import write

SMALL = Table(
    ("id", required(INT64), [1, 2, 3]),
    ("city", STRING, ["Paris", "Oslo, Norway", None]),
    ("fare", DOUBLE, [8.57, None, 120.0]),
    ("rider", struct(name=STRING), [{"name": "Ana"}, {"name": None}, None]),
    ("tags", list_of(STRING), [["night", "card"], [], None]),
)


@functools.cache
def about_a_megabyte(seed=0):
    """1,999 rows of uneven length, which are a little over 1 MB as text."""
    rng, rows = random.Random(seed), 1999
    notes = [rng.randbytes(rng.randrange(1, 520)).hex() for _ in range(200)]
    return Table(
        ("id", required(INT64), range(rows)),
        ("note", STRING, rng.choices([*notes, None, 'a "quoted", note'], k=rows)),
        ("amount", DOUBLE, [rng.random() for _ in range(rows)]),
    )


def write_large(path, megabytes, seed=0, **options):
    """Writes at least so many MB of text, in a file a seventh of that size, in no time.

    The rows of about_a_megabyte() come again in each row group. large_text() is the table.csv.
    """
    options = {"dictionary": True, "page_rows": 500} | options
    return write(path, about_a_megabyte(seed), repeat=megabytes, **options)


def large_text(megabytes, seed=0):
    header, newline, rows = render(about_a_megabyte(seed)).partition(b"\n")
    return header + newline + rows * megabytes
