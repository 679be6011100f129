"""The program that tools/make-static builds, where there is nothing else."""

import os
import shutil
import subprocess

import pytest

from support.convention_cases import nanos
from support.program import ROOT, Mount, require_fuse, unavailable
from support.schema import INT32, INT96, Table
from support.writer import write

SAMPLE = ROOT / "tools/sample"
PATHS = [
    "trips.parquet",
    "trips.parquet/metadata.json",
    "trips.parquet/sheets/trips.xlsx",
    "trips.parquet/where/city~^Z[[:lower:]]r/table.jsonl",
    "sales/_all/table.csv",
    "stock/_all/table.csv",
]


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    path = tmp_path_factory.mktemp("static") / "parquetfs"
    subprocess.run([ROOT / "tools/make-static", path], check=True)
    return path


@pytest.fixture
def root(static, tmp_path):
    """A root folder that holds only the program and the sample."""
    if os.geteuid() != 0:
        unavailable("chroot needs root")
    folder = shutil.copytree(SAMPLE, tmp_path / "root")
    shutil.copy(static, folder)
    return folder


def cat_in(root, path, **environment):
    command = [shutil.which("chroot"), root, "/parquetfs", "cat", path]
    return subprocess.run(command, env=environment, capture_output=True)


@pytest.mark.parametrize("path", PATHS)
def test_cat_runs_in_an_empty_root(root, cat, path):
    result = cat_in(root, path)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout == cat(root / path)


def test_letter_case_needs_no_locale(root):
    write(root / "t.parquet", Table(("Ж", INT32, [1]), ("ж", INT32, [2])))
    assert cat_in(root, "t.parquet/columns/ж~2.txt").stdout == b"2\n"


def test_a_time_zone_is_refused_until_there_are_zones(root):
    table = Table(("t", INT96, [nanos("2024-01-02 03:30")]))
    write(root / "t.parquet", table, metadata={"writer.time.zone": "Asia/Tokyo"})
    result = cat_in(root, "t.parquet")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b't.parquet: the time zone "Asia/Tokyo" needs /usr/share/zoneinfo' in result.stderr

    shutil.copytree("/usr/share/zoneinfo/Asia", root / "zones/Asia")
    assert cat_in(root, "t.parquet", TZDIR="/zones").stdout == b"t\n2024-01-02 12:30:00\n"


def test_it_mounts(static, parquetfs, tmp_path):
    require_fuse()
    point = tmp_path / "mnt"
    point.mkdir()
    mounted = Mount([static, "-f", SAMPLE, point], parquetfs.environment, point, tmp_path / "log")
    try:
        for path in PATHS[1:]:
            assert (mounted / path).read_bytes() == parquetfs.cat(SAMPLE / path)
    finally:
        mounted.unmount()
