"""Skipping loses no row of a public file, whatever its writer has put in the statistics."""

import csv
import gzip
import io
import random
import re

import pytest

from support.corpus import CORPUS
from support.steps import path_of, quoted

FILES = sorted(
    str(path.relative_to(CORPUS)).removesuffix(".csv.gz")
    for folder in ["apache", "wild"]
    for path in (CORPUS / folder).rglob("*.csv.gz")
    if path.stat().st_size < 20_000
)
MOST_COLUMNS = 8
csv.field_size_limit(2**30)


def is_scalar_text(cell):
    """Leaves out JSON, WKT and intervals, which have no order, and strings of raw bytes."""
    return 0 < len(cell) < 200 and not re.match(r"[\[{]|[A-Z]+ .*[(Y]|P\d+M|.*\\x", cell, re.DOTALL)


def conditions_for(cells, rng):
    yield "a="
    yield "a!="
    values = sorted({cell for cell in cells if is_scalar_text(cell)})
    for value in {values[0], values[-1], rng.choice(values)} if values else ():
        for sign in ["=", "!="] if value == "nan" else ["=", "!=", "<=", ">"]:
            yield "a" + sign + quoted(value)


@pytest.mark.parametrize("name", FILES)
def test_skipping_changes_nothing(parquetfs, name):
    rng = random.Random(name)
    text = gzip.decompress((CORPUS / f"{name}.csv.gz").read_bytes()).decode()
    columns = list(zip(*csv.reader(io.StringIO(text, newline=""))))
    paths = []
    for header, *cells in rng.sample(columns, min(len(columns), MOST_COLUMNS)):
        selector = header if re.fullmatch(r"\w+(\.\w+)+", header) else quoted(header)
        column = f"{CORPUS / name}/{path_of('select', 'a=' + selector)}"
        paths += [f"{column}/{path_of('where', c)}/table.csv" for c in conditions_for(cells, rng)]

    found = {}
    for skipping in ("on", "off"):
        parquetfs.environment["PARQUETFS_SKIP"] = skipping
        found[skipping] = paths and parquetfs.cat(*paths, noindex=True)
    assert found["on"] == found["off"]
