"""A table that cannot be read is never skipped, and never looks empty or short."""

import errno
import os
import resource
import subprocess
import sys

import pytest

from support.mounts import assert_fails, names, open_files
from support.oracle import render
from support.program import PATIENCE, ROOT, wait_until
from support.tables import SMALL, write_large
from support.writer import to_bytes, write


def write_with_late_fault(path):
    """The column `note` has a codec that nothing reads, after a megabyte of sound rows."""

    def damage(footer):
        footer["row_groups"][-1]["columns"][1]["meta_data"]["codec"] = "LZO"

    write_large(path, 2, edit_footer=damage)


BREAKAGES = {
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(to_bytes(SMALL)[:-20]),
    "not Parquet": lambda path: path.write_text("id,city\n1,Paris\n2,Oslo\n"),
    "late fault": write_with_late_fault,
    "FIFO": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    "dead link": lambda path: path.symlink_to("nowhere"),
}


@pytest.mark.parametrize("kind", BREAKAGES)
def test_it_fails_and_says_why(mount, parquetfs, source, kind):
    BREAKAGES[kind](source / "bad.parquet")
    write(source / "good.parquet", SMALL)
    m = mount(source)
    for _ in range(2):
        assert len(list(m.path.glob("*/table.csv"))) == 2
        assert_fails(errno.EIO, (m / "bad.parquet/table.csv").read_bytes)
    assert {"error.txt", "table.csv"} <= set(names(m / "bad.parquet"))
    assert (m / "good.parquet/table.csv").read_bytes() == render(SMALL)
    assert "error.txt" not in names(m / "good.parquet")

    cause = (m / "bad.parquet/error.txt").read_text()
    assert str(source / "bad.parquet") in cause
    assert m.log() == f"parquetfs: {cause}"
    checked = parquetfs.run("check", source)
    assert (checked.returncode, checked.stdout.decode()) == (1, cause)


COPIERS = {
    "cat": "cat table.csv",
    "sed": "sed -n '$p' table.csv",
    "wc": "wc -c table.csv",
    "tail": "tail -1 table.csv",
    "cp": 'cp table.csv "$OUT"',
    "tar": 'tar -cf "$OUT" table.csv',
    "rsync": 'rsync table.csv "$OUT"',
    "tarfile": f'{sys.executable} -m tarfile -c "$OUT" table.csv',
    "mmap": f"{sys.executable} -c 'import mmap, os; mmap.mmap(0, os.stat(0)[6], 1, 1)' < table.csv",
}


@pytest.mark.parametrize("kind", ["truncated", "late fault"])
def test_no_program_takes_it_for_a_short_file(mount, source, tmp_path, kind):
    for name in COPIERS:
        BREAKAGES[kind](source / f"{name}.parquet")
    m = mount(source)
    for name, command in COPIERS.items():
        result = subprocess.run(
            ["bash", "-c", command],
            cwd=m / f"{name}.parquet",
            env=os.environ | {"OUT": str(tmp_path / name)},
            capture_output=True,
            timeout=PATIENCE,
        )
        assert result.returncode != 0 and b"Input/output error" in result.stderr, name


def test_a_glob_matches_even_while_a_reader_has_it_open(mount, source):
    write_with_late_fault(source / "bad.parquet")
    path = mount(source) / "bad.parquet/table.csv"
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as cat:
        assert cat.stdout.read(1)
        assert os.lstat(path).st_size > 0
        assert b"Input/output error" in cat.communicate()[1]


@pytest.mark.parametrize("reader", ["cat", "grep -c x", "gawk 1", "mawk 1", "sed -n p", "wc -l"])
def test_a_fault_in_the_middle_of_a_stream_is_never_an_end(mount, source, reader):
    write_with_late_fault(source / "bad.parquet")
    command = [*reader.split(), mount(source) / "bad.parquet/table.csv"]
    result = subprocess.run(command, capture_output=True, timeout=PATIENCE)
    assert b"Input/output error" in result.stderr


def test_every_path_into_it_exists_and_fails(mount, source):
    BREAKAGES["truncated"](source / "bad.parquet")
    m = mount(source)
    assert_fails(errno.EIO, os.listdir, m / "bad.parquet/columns")
    assert m.log() == "parquetfs: " + (m / "bad.parquet/error.txt").read_text()
    assert len(m.log().splitlines()) == 1
    assert names(m / "bad.parquet") == ["error.txt", "table.csv"]
    for path in ["columns/id.csv", "where/id=1/table.tsv", "schema.txt", "sheets/bad.xlsx"]:
        assert (m / "bad.parquet" / path).exists()
        assert_fails(errno.EIO, (m / "bad.parquet" / path).read_bytes)
    assert_fails(errno.EIO, (m / "_all/table.csv").read_bytes)
    assert "bad.parquet" in (m / "_all/error.txt").read_text()


def test_sound_columns_stay_readable(mount, source):
    write_with_late_fault(source / "bad.parquet")
    folder = mount(source) / "bad.parquet"
    assert_fails(errno.EIO, (folder / "table.csv").read_bytes)
    assert_fails(errno.EIO, (folder / "columns/note.csv").read_bytes)
    assert (folder / "columns/id.txt").read_text().split() == [*map(str, range(1999))] * 2


def test_a_lake_reads_again_once_its_missing_file_is_back(mount, cat, source, tmp_path):
    subprocess.run(["cp", "-r", ROOT / "tools/sample/stock", source], check=True)
    (source / "stock/part-1.parquet").rename(tmp_path / "away")
    folder = mount(source) / "stock/_all"
    assert (folder / "table.csv").exists()
    assert_fails(errno.EIO, (folder / "table.csv").read_bytes)
    assert "part-1.parquet" in (folder / "error.txt").read_text()

    (tmp_path / "away").rename(source / "stock/part-1.parquet")
    expected = cat(source / "stock")
    wait_until(lambda: (folder / "table.csv").stat().st_size == len(expected))
    assert (folder / "table.csv").read_bytes() == expected
    assert not (folder / "error.txt").exists()


@pytest.mark.unsanitized
def test_running_out_of_descriptors_fails_only_that_request(mount, source):
    write(source / "t.parquet", SMALL)
    m = mount(source)
    assert names(m.path) == ["t.parquet"]
    limits = resource.prlimit(m.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(m.process.pid, resource.RLIMIT_NOFILE, (len(open_files(m)) - 1, limits[1]))
    assert_fails(errno.EIO, (m / "t.parquet/table.csv").read_bytes)
    assert "Too many open files" in m.log()

    resource.prlimit(m.process.pid, resource.RLIMIT_NOFILE, limits)
    assert (m / "t.parquet/table.csv").read_bytes() == render(SMALL)
    assert "error.txt" not in names(m / "t.parquet")
