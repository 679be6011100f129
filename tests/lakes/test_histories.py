"""Random histories written by deltalake and pyiceberg, compared at every version.

The variables DELTALAKE_PYTHON and PYICEBERG_PYTHON name an interpreter that has each library.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import unavailable

SEEDS = [str(seed) for seed in range(int(os.environ.get("PARQUETFS_HISTORIES", "2")))]


def rows_of(folder):
    """With their keys in order, since a dict would compare equal in any."""
    rows = map(json.loads, (folder / "table.jsonl").read_bytes().splitlines())
    return in_order(rows)


def in_order(rows):
    return [list(row.items()) for row in sorted(rows, key=lambda row: row["id"])]


@pytest.mark.parametrize(
    ("variable", "script"),
    [("DELTALAKE_PYTHON", "write_delta.py"), ("PYICEBERG_PYTHON", "write_iceberg.py")],
)
def test_every_version_has_its_rows(variable, script, source, mount):
    python = shutil.which(os.environ.get(variable, "")) or unavailable(f"{variable} is not set")
    command = [python, Path(__file__).with_name(script), source, *SEEDS]
    histories = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    assert len(histories) == len(SEEDS)
    m = mount(source)
    for history in map(json.loads, histories):
        table, before, checked = m / Path(history["folder"]).relative_to(source), [], set()
        for versions, rows in history["steps"]:
            for version in versions:
                kept = version.get("kept")
                expected = rows if kept is None else [row for row in before if row["id"] in kept]
                assert rows_of(table / f"_versions/{version['name']}") == in_order(expected)
                checked.add(str(version["name"]))
            before = rows
        assert rows_of(table / "_all") == in_order(before)
        for row in before[:5]:  # by the writer's statistics
            assert rows_of(table / f"_all/where/id={row['id']}") == in_order([row])
        listed = (table / "_versions/history.csv").read_text().splitlines()[1:]
        assert listed and {line.split(",")[0] for line in listed} - checked <= {"0"}
