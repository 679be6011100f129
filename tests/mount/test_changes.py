"""Sources that change under a mount."""

import contextlib
import errno
import mmap
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.mounts import assert_fails, names, open_sources, replace
from support.oracle import render
from support.program import assert_same, wait_until
from support.schema import INT64, STRING, Table, required
from support.tables import SMALL, large_text, write_large
from support.writer import to_bytes, write

MEGABYTES = 24  # more than is ever rendered ahead of a reader
OTHER = Table(("other", INT64, [7, 8]))


def read_rest(descriptor):
    """Without the fstat() that Python's own files make."""
    return b"".join(iter(lambda: os.read(descriptor, 1 << 20), b""))


def test_new_removed_and_renamed_files_show_within_a_second(mount, source):
    (source / "folder").mkdir()
    for name in ["removed", "old"]:
        write(source / f"{name}.parquet", SMALL)
    m = mount(source)
    assert names(m.path) == ["folder", "old.parquet", "removed.parquet"]
    assert all((m / name).exists() for name in names(m.path))
    assert not (m / "added.parquet").exists()
    assert (m / "_all/columns/id.txt").read_bytes() == b"1\n2\n3\n" * 2

    write(source / "added.parquet", SMALL.take([0]))
    (source / "removed.parquet").unlink()
    (source / "old.parquet").rename(source / "new.parquet")
    (source / "folder").rmdir()
    assert_fails(errno.ENOENT, (m / "removed.parquet/table.csv").read_bytes)
    time.sleep(1)
    assert names(m.path) == ["added.parquet", "new.parquet"]
    assert not any((m / name).exists() for name in ["folder", "old.parquet", "removed.parquet"])
    assert (m / "new.parquet/table.csv").read_bytes() == render(SMALL)
    assert (m / "_all/columns/id.txt").read_bytes() == b"1\n1\n2\n3\n"
    assert m.log() == ""


@pytest.mark.parametrize("path", ["table.csv", "rows/1-/table.csv"])
def test_open_files_finish_on_a_replaced_source(mount, source, path):
    write_large(source / "t.parquet", MEGABYTES)
    m = mount(source, cache="1K")
    descriptor = os.open(m / "t.parquet" / path, os.O_RDONLY)
    try:
        start = os.read(descriptor, 100)
        replace(source / "t.parquet", to_bytes(OTHER))
        assert (m / "t.parquet" / path).stat().st_size == len(render(OTHER))
        assert (m / "t.parquet" / path).read_bytes() == render(OTHER)
        assert names(m / "t.parquet/columns") == ["other.csv"]
        assert os.fstat(descriptor).st_size == len(large_text(MEGABYTES))
        assert_same(start + read_rest(descriptor), large_text(MEGABYTES))
    finally:
        os.close(descriptor)
    wait_until(lambda: not open_sources(m, source))


def test_a_link_that_is_pointed_elsewhere_is_followed_at_once(mount, source):
    write(source / "a.parquet", SMALL)
    write(source / "b.parquet", OTHER)
    (source / "latest.parquet").symlink_to("a.parquet")
    table = mount(source / "latest.parquet") / "table.csv"
    assert table.read_bytes() == render(SMALL)
    (source / "latest.parquet").unlink()
    (source / "latest.parquet").symlink_to("b.parquet")
    assert table.read_bytes() == render(OTHER)


def overwrite_in_disguise(path):
    """Changes every note but neither the length nor the mtime."""
    before = path.stat()
    data = path.read_bytes()
    with path.open("r+b") as file:
        file.write(data.replace(b"quoted", b"QUOTED"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [overwrite_in_disguise, lambda path: os.truncate(path, 1000)])
def test_a_change_in_place_fails_open_files_and_never_mixes(mount, source, change):
    write_large(source / "t.parquet", MEGABYTES)
    m = mount(source, cache="1K")
    text = large_text(MEGABYTES)
    descriptor = os.open(m / "t.parquet/table.csv", os.O_RDONLY)
    try:
        found = os.read(descriptor, 100)
        change(source / "t.parquet")
        with pytest.raises(OSError) as failure:
            while piece := os.read(descriptor, 1 << 20):
                found += piece
    finally:
        os.close(descriptor)
    assert failure.value.errno == errno.EIO
    assert text.startswith(found)
    assert "changed" in m.log()


def test_a_disguised_overwrite_is_not_served_from_any_cache(mount, source):
    write_large(source / "t.parquet", 1)
    table = mount(source) / "t.parquet/table.csv"
    assert table.read_bytes() == large_text(1)
    overwrite_in_disguise(source / "t.parquet")
    assert_same(table.read_bytes(), large_text(1).replace(b"quoted", b"QUOTED"))
    assert not table.with_name("error.txt").exists()


def test_a_file_that_is_being_written_reads_once_it_is_complete(mount, source):
    data = to_bytes(SMALL)
    folder = mount(source) / "t.parquet"
    with (source / "t.parquet").open("wb", buffering=0) as file:
        file.write(data[:100])
        assert (folder / "table.csv").exists()
        assert_fails(errno.EIO, (folder / "table.csv").read_bytes)
        assert (folder / "error.txt").exists()
        file.write(data[100:])
    assert (folder / "table.csv").read_bytes() == render(SMALL)
    assert "error.txt" not in names(folder)


def one_string(letter, rows, **options):
    """Files of equal length and footer, whose text is longer if the letter needs escaping."""
    table = Table(("text", required(STRING), [letter * 1000] * 1000))
    return table, {"statistics": False, "repeat": rows // 1000} | options


def size_of(letter, rows):
    return len("text\n") + rows * (2003 if letter == '"' else 1001)


@pytest.mark.threads
def test_one_large_write_that_is_still_copying_leaves_nothing_behind(mount, source, tmp_path):
    path, rows, versions = source / "t.parquet", 60_000, {}
    for letter in 'a"':
        table, options = one_string(letter, rows)
        versions[letter] = write(path, table, **options).read_bytes()
    m = mount(source)
    for letter in 'a"a':
        before = path.stat().st_mtime_ns
        with path.open("r+b", buffering=0) as file, ThreadPoolExecutor() as pool:
            written = pool.submit(file.write, versions[letter])
            while path.stat().st_mtime_ns == before:
                pass
            with contextlib.suppress(OSError):
                (m / "t.parquet/rows/-1/table.txt").read_bytes()
                (m / "t.parquet/table.csv").stat()
            written.result()
        assert letter * 1000 in (m / "t.parquet/rows/-1/table.txt").read_text()
        for each in (m, mount(source)):
            assert (each / "t.parquet/table.csv").stat().st_size == size_of(letter, rows)


@pytest.mark.threads
def test_a_stored_size_that_proves_wrong_is_found_again(mount, source, tmp_path):
    """Writing through a mapping whose pages are dirty already moves no time."""
    path, rows = source / "t.parquet", 1000
    table, options = one_string('"', rows)
    new = write(tmp_path / "new", table, **options).read_bytes()
    table, options = one_string("a", rows)
    with write(path, table, **options).open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:] = bytes(mapped)
        assert (mount(source) / "t.parquet/table.csv").stat().st_size == size_of("a", rows)
        before = path.stat().st_ctime_ns
        mapped[:] = new
        if path.stat().st_ctime_ns != before:
            pytest.skip("the pages were written back meanwhile")

    m = mount(source)
    assert_fails(errno.EIO, (m / "t.parquet/table.csv").read_bytes)
    assert "delete" not in m.log()
    for each in (m, mount(source)):
        assert (each / "t.parquet/table.csv").stat().st_size == size_of('"', rows)
        assert len((each / "t.parquet/table.csv").read_bytes()) == size_of('"', rows)


def test_swapped_folders_whose_files_have_the_same_size_and_times(mount, source):
    files = [source / folder / "t.parquet" for folder in ("cur", "new")]
    for path, letter in zip(files, 'a"'):
        path.parent.mkdir()
        table, options = one_string(letter, 1000)
        write(path, table, **options)
    while len({path.lstat().st_ctime_ns for path in files}) > 1:
        for path in files:  # twice, since a time that has been seen is followed by a finer one
            os.utime(path, (1e9, 1e9))
        time.sleep(0.01)
        for path in files:
            os.utime(path, (1e9, 1e9))
    m = mount(source)
    views = [m / "cur/t.parquet/table.csv", m / "cur/_all/table.csv"]
    assert {len(view.read_bytes()) for view in views} == {size_of("a", 1000)}
    (source / "cur").rename(source / "old")
    (source / "new").rename(source / "cur")
    wait_until(lambda: {len(view.read_bytes()) for view in views} == {size_of('"', 1000)}, 10)
