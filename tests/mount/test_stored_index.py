"""A file is sized once. Whatever happens to the index folder costs time, never correctness."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import check_random_reads
from support.oracle import render
from support.program import assert_same
from support.schema import STRING, Table
from support.tables import about_a_megabyte, large_text, write_large
from support.writer import write

MEGABYTES = 4


@pytest.fixture
def path(source):
    return write_large(source / "t.parquet", MEGABYTES)


@pytest.fixture
def index(parquetfs):
    return parquetfs.cache_home / "parquetfs"


@pytest.fixture
def had_to_size(mount, path):
    """Checks table.csv on a fresh mount, and says whether `stat` had to read the data."""

    def check(**options):
        mounted, text = mount(path, **options), large_text(MEGABYTES)
        assert (mounted / "table.csv").stat().st_size == len(text)
        bytes_read = mounted.status()["bytes_read"]
        check_random_reads(mounted / "table.csv", text, random.Random(1), reads=4)
        mounted.unmount()
        return bytes_read > path.stat().st_size / 2

    return check


def entries(index):
    return [path for path in index.rglob("*") if path.is_file()]


def test_a_file_is_sized_once(had_to_size):
    assert [had_to_size(), had_to_size()] == [True, False]


def test_noindex_neither_writes_nor_reads(had_to_size, index):
    assert had_to_size(noindex=True)
    assert not index.exists()
    assert had_to_size()
    assert had_to_size(noindex=True)


def test_the_index_command_fills_the_folder_named(had_to_size, parquetfs, source, index, tmp_path):
    assert parquetfs.run("index", source, index=tmp_path / "elsewhere").returncode == 0
    assert not had_to_size(index=tmp_path / "elsewhere")
    assert not index.exists()


def test_one_pass_sizes_every_column(had_to_size, mount, path):
    had_to_size()
    mounted = mount(path)
    for column in about_a_megabyte().columns:
        header, _, rows = render(Table(column)).partition(b"\n")
        size = (mounted / f"columns/{column[0]}.csv").stat().st_size
        assert size == len(header) + 1 + MEGABYTES * len(rows)
    assert mounted.status()["bytes_read"] < path.stat().st_size / 2


def test_it_is_private_and_holds_no_values(had_to_size, index):
    had_to_size()
    assert entries(index)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [index, *index.rglob("*")])
    assert not any(b"quoted" in entry.read_bytes() for entry in entries(index))


def flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[:-8],
    "lengthened": lambda data: data + bytes(8),
    "zeroed": lambda data: bytes(len(data)),
    "one bit": flip_a_bit,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_made_again(had_to_size, index, damage):
    had_to_size()
    for entry in entries(index):
        entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert [had_to_size(), had_to_size()] == [True, False]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_an_entry_that_is_not_a_file(had_to_size, index, make):
    had_to_size()
    for entry in entries(index):
        entry.unlink()
        make(entry)
    assert had_to_size()


def test_a_rewrite_of_the_same_length_and_mtime_is_noticed(source, mount):
    path = source / "t.parquet"
    for value in ["ab", "a,"]:  # with no statistics, the two footers are the same
        table = Table(("text", STRING, [value * 300] * 5000))
        write(path, table, statistics=False)
        os.utime(path, (1e9, 1e9))
        assert (mount(path) / "table.csv").stat().st_size == len(render(table))


def test_text_options_keep_their_sizes_apart(source, mount):
    table = about_a_megabyte()
    path = write(source / "t.parquet", table)
    for options in [{}, {"null": "NULL"}, {"delimiter": "."}, {"noheader": True}, {}]:
        mounted = mount(path, **options)
        assert (mounted / "table.csv").stat().st_size == len(render(table, **options))
        assert_same((mounted / "table.csv").read_bytes(), render(table, **options))
        mounted.unmount()


def test_a_folder_that_cannot_be_made(had_to_size, path):
    assert had_to_size(index=path / "below-a-file")


def test_the_index_command_fails_if_it_cannot_store(parquetfs, path):
    result = parquetfs.run("index", path, index=path / "below-a-file")
    assert result.returncode == 1
    assert "below-a-file: cannot store sizes: Not a directory" in result.stderr


def test_a_read_only_folder_is_still_used(had_to_size, index):
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    index.mkdir(0o500, parents=True)
    assert had_to_size(prefix=as_anyone)
    assert not entries(index)

    index.chmod(0o700)
    had_to_size()
    for item in [index, *index.rglob("*")]:
        item.chmod(0o500)
    assert not had_to_size(prefix=as_anyone)


def test_a_full_disk_leaves_no_partial_entry(had_to_size, index):
    writes_fail = ["env", "--ignore-signal=XFSZ", "prlimit", "--fsize=40"]
    assert had_to_size(prefix=writes_fail)
    assert not entries(index)


def test_deleting_the_folder_under_a_mount(mount, path, index):
    mounted = mount(path, cache="1M")
    (mounted / "table.csv").stat()
    shutil.rmtree(index)
    assert_same((mounted / "table.csv").read_bytes(), large_text(MEGABYTES))


@pytest.mark.threads
def test_several_mounts_fill_one_folder_at_once(had_to_size, mount, path):
    mounts = [mount(path) for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        sizes = set(pool.map(lambda mounted: (mounted / "table.csv").stat().st_size, mounts))
    assert sizes == {len(large_text(MEGABYTES))}
    assert not had_to_size()
