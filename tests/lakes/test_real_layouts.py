"""Folders and lakes as their real writers lay them out, against what those writers read back."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.datasets import assert_refused
from support.program import unavailable

WRITERS = {
    "DELTALAKE_PYTHON": "lay_out_delta.py",
    "PYICEBERG_PYTHON": "lay_out_iceberg.py",
    "PYSPARK_PYTHON": "lay_out_spark.py",
}


def in_order(rows):
    return sorted(json.dumps(row) for row in rows)


@pytest.mark.parametrize("variable", WRITERS)
def test_each_folder_has_its_writers_rows_or_is_refused(
    variable, source, tmp_path, mount, parquetfs
):
    """A script writes cases.json: for each folder, its rows or a word of its refusal."""
    python = shutil.which(os.environ.get(variable, "")) or unavailable(f"{variable} is not set")
    script = Path(__file__).with_name(WRITERS[variable])
    subprocess.run([python, script, source], cwd=tmp_path, check=True)
    cases = json.loads((tmp_path / "cases.json").read_text())
    assert len(cases) >= 2
    m = mount(source)
    for folder, expected in cases.items():
        view = f"{folder}/_all/table.jsonl"
        if isinstance(expected, str):
            assert_refused(mount(source / folder) / "_all", expected)
            assert expected in parquetfs.cat_error(view, cwd=source)
            continue
        for text in [(m / view).read_bytes(), parquetfs.cat(view, cwd=source)]:
            assert expected and in_order(map(json.loads, text.splitlines())) == in_order(expected)
