"""As the first access to a file whose size is unknown, each program does as on a plain file."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.oracle import render
from support.program import PATIENCE, assert_same
from support.schema import INT64, Table
from support.tables import large_text, write_large
from support.writer import write

MEGABYTES = 3


def python(code):
    return f"{sys.executable} -Sc 'import os, sys; f = os.open(\"table.csv\", os.O_RDONLY); {code}'"


COMMANDS = {
    "cat": "cat table.csv",
    "head": "head -3 table.csv",
    "tail": "tail -3 table.csv",
    "tac": "tac table.csv",
    "wc": "wc -c table.csv",
    "grep": "grep -n quoted table.csv",
    "rg": "rg --mmap -n quoted table.csv",
    "awk": "awk -F, '{s += $1} END {print s, NR}' table.csv",
    "sed": "sed -n '$p' table.csv",
    "cp": 'cp table.csv "$OUT" && cat "$OUT"',
    "tar": "tar -Scf - table.csv | tar -xOf -",
    "rsync": 'rsync table.csv "$OUT" && cat "$OUT"',
    "dd": "dd if=table.csv bs=1000 skip=2500 status=none",
    "mmap": python(
        "import mmap; m = mmap.mmap(f, 0, mmap.MAP_SHARED, mmap.PROT_READ);"
        "sys.stdout.buffer.write(m)"
    ),
    "seek end": python("print(os.lseek(f, 0, os.SEEK_END))"),
    "seek hole": python("print(os.lseek(f, 0, os.SEEK_HOLE))"),
    "sendfile": python("\nwhile os.sendfile(1, f, None, 1 << 20): pass"),
    "splice": python("\nwhile os.splice(f, 1, 1 << 20): pass"),
    "bytes to read": python(
        "import fcntl, termios as t; print(fcntl.ioctl(f, t.FIONREAD, bytes(4)))"
    ),
    "mmap with no stat": python(
        "import ctypes as c; m = c.CDLL(None).mmap; m.restype = c.c_void_p;"
        "print(c.string_at(m(None, 3_000_000, 1, 1, f, c.c_long(0)) + 2_999_000, 1000))"
    ),
    "aio": f"{sys.executable} -S {Path(__file__).parents[1] / 'support/aio_read.py'} table.csv",
    "back from past the end": python(
        "os.pread(f, 9, 1 << 30); print(os.pread(f, 1 << 20, 3_000_000))"
    ),
    "direct": "dd if=table.csv bs=64K status=none $([ -d columns ] && echo iflag=direct)",
    "past the end": python("print(os.pread(f, 9, 1 << 30), os.lseek(f, 0, os.SEEK_END))"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_first_access(mount, source, tmp_path, name):
    write_large(source / "t.parquet", MEGABYTES)
    (tmp_path / "table.csv").write_bytes(large_text(MEGABYTES))

    def output(folder, copy):
        environment = os.environ | {"OUT": str(tmp_path / copy)}
        command = ["bash", "-o", "pipefail", "-c", COMMANDS[name]]
        return subprocess.check_output(command, cwd=folder, env=environment, timeout=PATIENCE)

    expected = output(tmp_path, "plain")
    assert expected
    assert_same(output(mount(source) / "t.parquet", "mounted"), expected)


@pytest.mark.threads
def test_the_end_is_exact_for_readers_that_never_ask_the_size(mount, source):
    """Reads past the end and further lookups race with the read that holds the last byte."""
    text = large_text(1)
    for number in range(12):
        write_large(source / f"{number}.parquet", 1)
    m = mount(source)
    with ThreadPoolExecutor(8) as pool:
        for number in range(12):
            path = m / f"{number}.parquet/table.csv"
            descriptor = os.open(path, os.O_RDONLY)
            offsets = [len(text) + step for step in (300_000, 70_000, 9000, -100, -200_000)]
            reads = [pool.submit(os.pread, descriptor, 400_000, at) for at in offsets]
            os.close(os.open(path, os.O_RDONLY))
            found = [read.result() for read in reads]
            os.close(descriptor)
            assert [len(piece) for piece in found] == [len(text[at:]) for at in offsets]
            assert found == [text[at:] for at in offsets]


@pytest.mark.threads
def test_a_walk_of_small_files_gets_each_one_right(mount, source):
    """These are sized at lookup, stored at open and decoded ahead of the walk."""
    texts = {}
    for number in range(60):
        table = Table(("n", INT64, range(number * 37)))
        write(source / f"{number}.parquet", table)
        texts[f"{number}.parquet"] = render(table)
    (source / "broken.parquet").touch()
    m = mount(source, list="table")
    for name in os.listdir(m.path):
        if name in texts:
            assert (m / name / "table.csv").read_bytes() == texts[name]
    assert m.log() == ""


@pytest.mark.parametrize("reader", ["grep -c quoted", "md5sum"])
def test_a_second_read_comes_from_the_kernel(mount, source, reader):
    write_large(source / "t.parquet", MEGABYTES)
    m = mount(source, cache="1K")
    command = [*reader.split(), m / "t.parquet/table.csv"]
    first = subprocess.check_output(command)
    before = m.status()["bytes_read"]
    assert subprocess.check_output(command) == first
    assert m.status()["bytes_read"] - before < (source / "t.parquet").stat().st_size / 4


@pytest.mark.threads
def test_a_first_grep_reads_each_page_once_and_stores_the_size(mount, source):
    path = write_large(source / "t.parquet", 40)
    m = mount(path, cache="32M", threads=4)
    subprocess.run(["grep", "-c", "quoted", m / "table.csv"], check=True)
    assert m.status()["bytes_read"] < 1.15 * path.stat().st_size
    m = mount(path)
    assert (m / "table.csv").stat().st_size == len(large_text(40))
    assert m.status()["bytes_read"] < 0.1 * path.stat().st_size
