"""files/: the values of a binary or string column, each as a file."""

import errno
import os
import random
import shutil
import subprocess

import pytest

from support import schema, small_lakes
from support.mounts import assert_fails, names, replace, resident_megabytes, write_endless
from support.program import wait_until
from support.schema import BINARY, INT32, STRING, Table, list_of, required, struct
from support.writer import write

KINDS = [
    ("jpg", b"\xff\xd8\xff\xe0\x00\x10JFIF\0"),
    ("png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    ("gif", b"GIF89a\x01\0\x01\0"),
    ("webp", b"RIFF\x24\0\0\0WEBPVP8 "),
    ("wav", b"RIFF\x24\0\0\0WAVEfmt "),
    ("flac", b"fLaC\0\0\0\x22"),
    ("mp3", b"ID3\x04\0\0\0"),
    ("mp4", b"\0\0\0\x20ftypisom"),
    ("avif", b"\0\0\0\x1cftypavif"),
    ("pdf", b"%PDF-1.7\n"),
    ("txt", "BMW, ID3 and größe\r\n".encode()),
    ("bin", b"text\0with a NUL"),
    ("bin", b"\xff"),
    ("bin", b""),
]


def contents(folder):
    return {name: (folder / name).read_bytes() for name in names(folder)}


def test_names_and_bytes(source, mount, cat):
    images = [{"bytes": data, "path": "GIF89a"} for _, data in KINDS] + [None, {"bytes": None}]
    path = write(source / "t.parquet", Table(("image", struct(bytes=BINARY, path=STRING), images)))
    table = mount(source) / "t.parquet"

    assert (table / "files").is_symlink() and "files" in names(table)
    assert names(table / "files") == ["image.bytes"]
    folder = table / "files/image.bytes"
    expected = {f"{row:06}.{kind}": data for row, (kind, data) in enumerate(KINDS, 1)}
    assert contents(folder) == expected
    assert [(folder / name).stat().st_size for name in expected] == list(
        map(len, expected.values())
    )
    assert names(table / "files/image.path")[0] == "000001.txt"
    for name in ["2", "000002", "2.png"]:
        assert (folder / name).read_bytes() == cat(path / "files/image.bytes" / name) == KINDS[1][1]
    for name in ["0", "2.jpg", "2x", "-2", "png", "15", "16", "17", "9" * 30]:
        assert_fails(errno.ENOENT, os.stat, folder / name)


def test_mistakes(source, mount, cat_error):
    table = Table(("n", INT32, [1]), ("s", STRING, [None]), ("l", list_of(BINARY), [[b"a"]]))
    path = write(source / "t.parquet", table)
    assert "files" not in names(mount(source) / "t.parquet")
    assert "not a binary or string column" in cat_error(path / "files/n/1")
    assert "each/" in cat_error(path / "files/l/1")
    assert 'no column "x"' in cat_error(path / "files/x/1")
    assert "row 1 is null" in cat_error(path / "files/s/1")


@pytest.mark.parametrize("steps", ["", "where/n>=300", "rows/130-", "sort/-n", "sample/2000"])
def test_below_steps_on_a_folder_with_a_tiny_cache(source, mount, steps):
    rng = random.Random(1)
    values = [None if rng.random() < 0.2 else b"\0%d" % n * rng.randrange(9) for n in range(1500)]
    table = Table(("n", INT32, range(1500)), ("b", BINARY, values))
    for number, rows in enumerate([range(700), range(700, 700), range(700, 1500)]):
        write(source / f"{number}.parquet", table.take(rows), group_rows=450, page_rows=64)
    values = {"wher": values[300:], "rows": values[129:], "sort": values[::-1]}.get(
        steps[:4], values
    )
    folder = mount(source, cache="1M") / "_all" / steps / "files/b"

    expected = {f"{row:06}.bin": data for row, data in enumerate(values, 1) if data is not None}
    for name in rng.sample(sorted(expected), 40):
        assert (folder / name).read_bytes() == expected[name]
    assert os.listdir(folder) == list(expected)


def test_elements_of_lists_and_large_values(source, mount, tmp_path):
    large = random.Random(1).randbytes(3_000_001)
    write(source / "t.parquet", Table(("l", list_of(schema.BINARY), [[b"a", large], [], [b"b"]])))
    shutil.copytree(mount(source) / "t.parquet/each/l/files/l", tmp_path / "copy")
    assert contents(tmp_path / "copy") == {
        "000001.txt": b"a",
        "000002.bin": large,
        "000004.txt": b"b",
    }


def test_deleted_rows_have_no_files(source, mount):
    small_lakes.delta_commits(source / "lake")
    found = contents(mount(source) / "lake/_all/select/f=_file/files/f")
    assert found == {"000001.txt": b"a.pq", "000002.txt": b"a.pq", "000003.txt": b"b.pq"}


def test_a_replaced_source_shows_its_new_values(source, mount, tmp_path):
    path = write(source / "t.parquet", Table(("b", BINARY, [b"old"])))
    file = mount(source) / "t.parquet/files/b/1"
    assert file.read_bytes() == b"old"
    replace(path, write(tmp_path / "new", Table(("b", BINARY, [b"newer"]))).read_bytes())
    wait_until(lambda: file.read_bytes() == b"newer")


def test_an_endless_folder_starts_listing(source, mount):
    write_endless(source / "t.parquet")
    with os.scandir(mount(source) / "t.parquet/select/f=_file/files/f") as entries:
        assert next(entries).name == "00000000001.txt"


@pytest.mark.unsanitized
def test_a_million_entries_are_listed_in_bounded_memory(source, mount):
    write(source / "t.parquet", Table(("b", required(BINARY), [b"x"] * 1000)), repeat=1000)
    m = mount(source, cache="4M")
    listed = subprocess.run(["ls", "-f", m / "t.parquet/files/b/"], capture_output=True, check=True)
    assert listed.stdout.split() == [b".", b"..", *(b"%07d.txt" % n for n in range(1, 10**6 + 1))]
    assert resident_megabytes(m) < 32
