"""schema.sql and the recipes of docs/recipes.md, in real databases."""

import os
import re
import shutil
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.program import PARQUETFS, ROOT, unavailable

ODD_NAMES = ['a"); DROP TABLE trips; --', "", "Mass", "xmin", "é" * 40, "é" * 41, "x\0y", "p\n.q\n"]
TABLE = pa.table(
    {
        "mass": [90.0, 1358.0, None, 2.0],
        "count": pa.array([9, 10, None, None], pa.uint64()),
        "price": pa.array([Decimal("9.50"), Decimal("10.25"), None, None], pa.decimal128(5, 2)),
        "code": ["007", "", None, 'a,"b"\nc'],
        "seen": pa.array([0, 10**15, None, None], pa.timestamp("us", "UTC")),
        "day": pa.array([0, 1, None, None], pa.date32()),
        "clock": pa.array([0, 1, None, None], pa.time64("us")),
        "flag": [True, False, None, None],
        "place": [{"x": 1}, {"x": 2}, None, None],
        "tags": [["a"], [], None, None],
    }
    | {name: [1, 2, 3, 4] for name in ODD_NAMES}
)
QUERY = """SELECT max(mass), avg(mass), count(*) - count(mass), max(count), max(price),
    count(*) - count(code), max("place.x"), count(seen) FROM trips"""
EXPECTED = [1358, 1450 / 3, 1, 10, 10.25, 1, 2, 2]


@pytest.fixture
def shell(tmp_path, source, mount, parquetfs):
    """Runs a script where data/trips.parquet is mounted at mnt/, and returns its numbers."""
    pq.write_table(TABLE, source / "trips.parquet")
    (tmp_path / "data").symlink_to(source)
    (tmp_path / "mnt").mkdir()
    mount(source, at=tmp_path / "mnt")

    def run(script, **variables):
        variables |= {"PATH": f"{PARQUETFS.parent}:{os.environ['PATH']}", "QUERY": QUERY}
        command, environment = ["bash", "-ec", script], parquetfs.environment | variables
        text = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        return [float(number) for number in text.splitlines()[-1].split("|")]

    return run


def recipe(program):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/recipes.md").read_text(), re.M | re.S)
    (block,) = [block for block in blocks if block.startswith(program)]
    return block


@pytest.fixture
def postgres():
    """A server of our own, on a socket in a folder of its own. It will not run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    programs = programs or unavailable("Debian's postgresql is not installed")
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-k {folder} -h '' -F")
        yield {"PGHOST": folder, "PGUSER": "postgres"}
        run("pg_ctl", "stop", "-m", "immediate")


def test_sqlite(shell):
    assert shell(recipe("sqlite3") + 'sqlite3 trips.db "$QUERY"') == pytest.approx(EXPECTED)


def test_postgresql(shell, postgres):
    assert shell(recipe("psql") + 'psql -Atc "$QUERY"', **postgres) == pytest.approx(EXPECTED)


def test_duckdb(source, tmp_path, cat):
    pq.write_table(TABLE, table := source / "trips.parquet")
    (tmp_path / "rows.csv").write_bytes(cat(table, noheader=True))
    with duckdb.connect() as database:
        database.execute(cat(table / "schema.sql").decode())
        database.execute(
            f"COPY trips FROM '{tmp_path}/rows.csv' (allow_quoted_nulls false, header false)"
        )
        assert list(map(float, database.sql(QUERY).fetchone())) == pytest.approx(EXPECTED)
