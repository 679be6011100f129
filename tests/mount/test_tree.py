"""What a mount shows, and under which names."""

import errno
import os
import shutil
import subprocess

import pytest

from support.mounts import assert_fails, names, write_endless
from support.oracle import render
from support.program import ROOT
from support.schema import INT64, Table
from support.tables import SMALL
from support.writer import to_bytes, write

LINKS = ["README.txt", "columns", "metadata.json", "schema.sql", "schema.txt", "sheets"]
TABLE_FOLDER = [*LINKS, "summary.csv", "table.csv"]
SAMPLE = ROOT / "tools/sample"


def test_each_parquet_file_is_a_folder(mount, source):
    shown = ["a.parquet", "b.PARQ", "c.pq", "d.GeoParquet", "part-0", "caf\udce9.parquet"]
    for name in [*shown, "a.parquet.crc"]:
        write(source / name, SMALL)
    (source / "README").write_text("not Parquet")
    (source / "empty").mkdir()
    m = mount(source)
    assert names(m.path) == sorted([*shown, "README", "a.parquet.crc", "empty"])
    for name in shown:
        assert names(m / name) == TABLE_FOLDER
        assert (m / name / "table.csv").read_bytes() == render(SMALL)
    for name in ["a.parquet/error.txt", "a.parquet/table.xml"]:
        assert_fails(errno.ENOENT, os.stat, m / name)


def test_one_file_can_be_the_source(mount, source):
    write(source / "trips.bin", SMALL)
    m = mount(source / "trips.bin")
    assert names(m.path) == TABLE_FOLDER
    assert (m / "table.csv").read_bytes() == render(SMALL)
    assert m.status()["bytes_read"] > 0


@pytest.mark.parametrize(
    "listed, expected",
    [
        ("tsv+jsonl", [*TABLE_FOLDER[:-1], "table.jsonl", "table.tsv"]),
        ("table", ["table.csv"]),
        ("table+txt", ["table.txt"]),
    ],
)
def test_formats_that_are_not_listed_still_open(mount, source, listed, expected):
    write(source / "t.parquet", SMALL)
    m = mount(source, list=listed)
    assert names(m / "t.parquet") == expected
    assert (m / "t.parquet/table.csv").read_bytes() == render(SMALL)
    assert (m / "t.parquet/columns/id.txt").read_bytes() == b"1\n2\n3\n"


def test_with_list_table_grep_finds_each_row_once(mount, source):
    for year in (2023, 2024):
        (source / f"year={year}").mkdir()
        write(source / f"year={year}/part.parquet", SMALL)
    m = mount(source, list="table")
    found = subprocess.run(["grep", "-r", "Paris", m.path], capture_output=True, check=True)
    assert len(found.stdout.splitlines()) == 2


def test_column_file_names(mount, source):
    headers_and_names = [
        ("a/b%c\n", "a%2Fb%25c%0A"),
        (".hidden.x", "%2Ehidden.x"),
        ("", "~3"),
        ("Été", "Été"),
        ("éTÉ", "éTÉ~5"),
        ("x~8", "x~8"),
        ("x", "x"),
        ("X", "X~8~8"),
        ("é" * 200, "é" * 123 + "~9"),
        ("/" * 100, "%2F" * 82 + "~10"),
        ("y" * 249, "y" * 249),
    ]
    columns = [(header, INT64, [n]) for n, (header, _) in enumerate(headers_and_names)]
    write(source / "t.parquet", Table(*columns))
    folder = mount(source) / "t.parquet/columns"
    assert os.listdir(folder) == [f"{name}.csv" for _, name in headers_and_names]
    for n, (_, name) in enumerate(headers_and_names):
        assert (folder / f"{name}.csv").read_bytes() == render(Table(columns[n]))
        assert (folder / f"{name}.jsonl").is_file()
    assert not (folder / "ÉTÉ.csv").exists()


def test_sheet_names(mount, source):
    write(source / "trips.parquet", SMALL)
    sheets = mount(source, sheet_rows=2) / "trips.parquet/sheets"
    assert names(sheets) == ["trips-001.csv", "trips-001.xlsx", "trips-002.csv", "trips-002.xlsx"]
    for wrong in ["trips.csv", "trips-1.csv", "trips-000.csv", "trips-003.csv", "trips-001.tsv"]:
        assert not (sheets / wrong).exists()
    assert names(sheets.parent / "rows/1-2/sheets") == ["trips.csv", "trips.xlsx"]
    assert names(sheets.parents[1] / "_all/rows/1-1/sheets") == ["source.csv", "source.xlsx"]


def test_data_sets_and_lakes(mount):
    m = mount(SAMPLE)
    assert names(m.path) == ["sales", "stock", "trips.parquet"]
    assert names(m / "sales") == ["_all", "year=2023", "year=2024"]
    assert names(m / "stock") == ["_all", "_versions"]
    assert names(m / "stock/_versions") == ["0", "1", "history.csv"]
    assert names(m / "stock/_versions/0") == TABLE_FOLDER
    assert (m / "stock/_versions/history.csv").read_bytes().count(b"\n") == 3
    for hidden in ["part-0.parquet", "_delta_log", "_versions/2"]:
        assert not (m / "stock" / hidden).exists()


def test_a_mistake_in_a_step_is_logged_once(mount, source):
    write(source / "t.parquet", SMALL)
    m = mount(source)
    for _ in range(3):
        assert_fails(errno.ENOENT, os.stat, m / "t.parquet/select/ctiy/table.csv")
    (line,) = m.log().splitlines()
    assert "t.parquet/select/ctiy" in line and "city" in line
    assert names(m / "t.parquet/select") == []


def test_listing_and_head_size_nothing(mount, source):
    write_endless(source / "endless.parquet")
    for number in range(300):
        os.link(source / "endless.parquet", source / f"{number}.parquet")
    m = mount(source)
    subprocess.run(["ls", "-l", m.path], check=True, capture_output=True)
    assert m.status()["bytes_read"] == 0
    for folder in ["0.parquet", "0.parquet/columns", "0.parquet/sheets", "_all"]:
        subprocess.run(["ls", m / folder], check=True, capture_output=True, timeout=20)
    head = subprocess.check_output(["head", "-2", m / "0.parquet/table.csv"], timeout=20)
    assert head == b"n\n1234567\n"


def test_links_work_and_loops_end(mount, source, tmp_path):
    (tmp_path / "blobs").mkdir()
    write(tmp_path / "blobs/1f3a.blob", SMALL)
    write(tmp_path / "blobs/b.parquet", SMALL)
    (source / "deep").mkdir()
    links = {
        "a.parquet": "../blobs/1f3a.blob",
        "folder": tmp_path / "blobs",
        "deep/up": "..",
        "deep/here": ".",
        "ring": "ring",
        "dangling": "nowhere",
    }
    for name, target in links.items():
        (source / name).symlink_to(target)
    m = mount(source, list="table")
    found = subprocess.check_output(["find", ".", "-type", "f"], cwd=m.path, timeout=20)
    tables = ["a.parquet", "folder/1f3a.blob", "folder/b.parquet"]
    assert sorted(found.decode().split()) == [f"./{name}/table.csv" for name in tables]
    assert (m / "deep/up/deep/here/up/a.parquet/table.csv").read_bytes() == render(SMALL)


def test_the_mount_point_may_lie_inside_the_source(mount, source):
    write(source / "t.parquet", SMALL)
    (source / "mnt").mkdir()
    (source / "back").symlink_to("mnt/t.parquet")
    (source / "unseen").symlink_to("mnt/not-yet-looked-up")
    (source / "all.csv").symlink_to("mnt/_all/table.csv")
    m = mount(source, at=source / "mnt")
    assert names(m.path) == ["t.parquet"]
    assert not (m / "back").exists() and not (m / "mnt").exists()
    assert (m / "_all/table.csv").read_bytes() == render(SMALL)


def test_every_write_fails(mount, source):
    write(source / "t.parquet", SMALL)
    m = mount(source, rw=True)
    table = m / "t.parquet/table.csv"
    assert_fails(errno.EROFS, os.open, table, os.O_WRONLY)
    assert_fails(errno.EROFS, os.open, m / "new", os.O_CREAT)
    assert_fails(errno.EROFS, os.mkdir, m / "new")
    assert_fails(errno.EROFS, os.unlink, table)
    assert_fails(errno.EROFS, os.rename, table, m / "other")
    assert_fails(errno.EROFS, os.truncate, table, 0)
    assert_fails(errno.EROFS, os.chmod, table, 0o600)
    assert_fails(errno.EROFS, os.utime, table)
    assert (source / "t.parquet").read_bytes() == to_bytes(SMALL)


def test_modes_and_times_follow_the_source(mount, source):
    shutil.copytree(SAMPLE / "sales", source / "sales")
    path = source / "sales/year=2024/part-0.parquet"
    path.chmod(0o640)
    os.utime(path, (0, 4_000_000_000))
    m = mount(source)
    folder = m / path.relative_to(source)
    assert folder.stat().st_mode == 0o40550
    assert (folder / "table.csv").stat().st_mode == 0o100440
    assert (folder / "table.csv").stat().st_mtime == 4_000_000_000
    assert (m / "sales/_all/table.csv").stat().st_mtime == 4_000_000_000


def test_rewinding_a_folder_lists_it_again(mount, source):
    descriptor = os.open(mount(source).path, os.O_RDONLY)
    assert os.listdir(descriptor) == []
    write(source / "t.parquet", SMALL)
    listed = os.listdir(descriptor)
    os.close(descriptor)
    assert listed == ["t.parquet"]
