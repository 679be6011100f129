"""As the first access to a mount, other programs read a view as they read a plain file."""

import subprocess

import duckdb
import polars
import pytest

from support.program import PATIENCE
from support.tables import large_text, write_large


def read_with_duckdb(path, _):
    return duckdb.read_csv(str(path)).fetchall()


def read_with_polars(path, _):
    return polars.read_csv(path).rows()


def read_with_calc(path, scratch):
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "--outdir", "out", path]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True, timeout=PATIENCE)
    converted = scratch / "out/table.csv"
    rows = converted.read_bytes().splitlines()[1:]
    converted.unlink()
    return rows


@pytest.mark.parametrize("read", [read_with_duckdb, read_with_polars, read_with_calc])
def test_first_access(mount, source, tmp_path, read):
    write_large(source / "t.parquet", 2)
    (tmp_path / "table.csv").write_bytes(large_text(2))
    expected = read(tmp_path / "table.csv", tmp_path)
    assert len(expected) == 2 * 1999
    assert read(mount(source) / "t.parquet/table.csv", tmp_path) == expected
