"""Delta and Iceberg tables from Spark, Databricks, Flink, Hive, Impala and others."""

import gzip
import re

import pytest

from support.corpus import CORPUS

TABLES = sorted(path.parent for path in CORPUS.glob("lakes/*/expected.csv.gz"))


def test_the_corpus_is_there():
    assert len(TABLES) >= 30


def header_and_rows(text):
    """Neither format orders its rows. A quoted field may hold line ends."""
    header, *rows = re.findall(rb'(?:[^"\n]|"[^"]*")*\n', text)
    return header, sorted(rows)


@pytest.mark.parametrize("folder", TABLES, ids=lambda folder: folder.name)
def test_live_rows(folder, mount):
    mounted = mount(folder)
    view = mounted / "table/_all/table.csv"
    size, text = view.stat().st_size, view.read_bytes()
    expected = gzip.decompress((folder / "expected.csv.gz").read_bytes())
    assert header_and_rows(text) == header_and_rows(expected)
    assert size == len(text)
    assert (mounted / "_all/table.csv").read_bytes() == text

    history = (mounted / "table/_versions/history.csv").read_text().splitlines()
    (current,) = (line.split(",")[0] for line in history if line.endswith(",true"))
    version = (mounted / f"table/_versions/{current}/table.txt").read_bytes()
    assert version.count(b"\n") == len(header_and_rows(text)[1])
