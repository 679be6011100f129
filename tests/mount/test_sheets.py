"""sheets/: workbooks and CSV files for spreadsheet programs."""

import csv
import datetime
import io
import os
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import schema
from support.checks import check_view
from support.conventions import arrow_keys, arrow_timestamp
from support.schema import BINARY, DATE, DOUBLE, INT32, INT64, STRING, Table, required
from support.tables import SMALL, about_a_megabyte, write_large
from support.workbook import CASES, Workbook, since_1970, table_of_cases
from support.writer import write

DAY = datetime.timedelta(1)


def as_stored(value):
    """A cell keeps a date or a time as a count of days."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1899, 12, 30), value)
    if isinstance(value, datetime.datetime):
        return pytest.approx((value - datetime.datetime(1899, 12, 30)) / DAY, rel=1e-15, abs=0)
    return value


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dictionary", [False, True])
def test_every_type(source, mount, cat, dictionary):
    table, places = table_of_cases()
    path = write(source / "t.parquet", table, dictionary=dictionary)
    data = cat(path / "sheets/t.xlsx")
    header, *rows = Workbook(data).rows()
    assert header == [name for name, _, _ in table.columns]
    for case, place, row in zip(CASES, places, rows, strict=True):
        found = row.pop(place)
        assert found == as_stored(case.value) and set(row) == {None}
        assert isinstance(found, bool) == isinstance(case.value, bool)

    sheets = mount(source) / "t.parquet/sheets"
    check_view(sheets / "t.xlsx", data, random.Random(1))
    check_view(sheets / "t.csv", cat(path / "sheets/t.csv"), random.Random(1))


def test_random_text(source, mount, monkeypatch, parquetfs):
    rng = random.Random(1)
    atoms = ["_", "_x", "_x00", "41", "f", "\1", "\r", "\n", " ", "<", "é", "\uffff", "a" * 13]
    texts = ["".join(rng.choices(atoms, k=rng.randrange(30))) for _ in range(2000)]
    write(source / "t.parquet", Table(("text", STRING, texts)))
    for level in ["baseline", "avx2", "avx512"]:
        monkeypatch.setitem(parquetfs.environment, "PARQUETFS_CPU", level)
        path = mount(source, noindex=True) / "t.parquet/sheets/t.xlsx"
        size = path.stat().st_size
        data = path.read_bytes()
        assert len(data) == size and Workbook(data).rows()[1:] == [[text] for text in texts]


def test_header_is_frozen_and_filtered_and_columns_fit(source, cat):
    table = Table(("n", INT64, [1] * 5000 + [123456789012345]), ("text", STRING, ["a" * 99] * 5001))
    workbook = Workbook(cat(write(source / "t.parquet", table) / "sheets/t.xlsx"))
    (pane,) = workbook.find("sheetViews/sheetView/pane")
    assert (pane.get("ySplit"), pane.get("state")) == ("1", "frozen")
    assert [element.get("ref") for element in workbook.find("autoFilter")] == ["A1:B5002"]
    assert [int(column.get("width")) for column in workbook.find("cols/col")] == [18, 60]


def test_a_time_zone_gives_its_wall_clock(source, cat):
    instants = ["2024-07-01 10:00:00", "2024-10-27 00:30:00", "2024-10-27 01:30:00"]
    millis = [since_1970(text, datetime.timedelta(milliseconds=1)) for text in instants]
    path = write(source / "t.parquet", Table(("at", schema.timestamp("MILLIS", utc=True), millis)))
    summer = Workbook(cat(path / "rows/1/sheets/t.xlsx", tz="Europe/Paris"))
    assert summer.rows()[1:] == [[as_stored(datetime.datetime(2024, 7, 1, 12))]]
    assert Workbook(cat(path / "sheets/t.xlsx", tz="Europe/Paris")).rows()[1:] == [
        ["2024-07-01 12:00:00+02:00"],
        ["2024-10-27 02:30:00+02:00"],
        ["2024-10-27 02:30:00+01:00"],
    ]


@pytest.mark.parametrize("dictionary", [False, True])
def test_a_column_has_one_cell_type_in_each_piece(source, cat, dictionary):
    table = Table(
        ("id", INT64, [1, None, 3, 10**15]),
        ("at", schema.timestamp(), [0, 1, 0, None]),
        ("s", schema.struct(x=DOUBLE), [{"x": 0.5}, None, {"x": 2.0}, {"x": float("inf")}]),
    )
    path = write(source / "t.parquet", table, dictionary=dictionary)
    pieces = [Workbook(cat(path / f"sheets/t-00{n}.xlsx", sheet_rows=2)).rows()[1:] for n in (1, 2)]
    assert pieces == [
        [[1, "1970-01-01 00:00:00", 0.5], [None, "1970-01-01 00:00:00.000001", None]],
        [["3", 25569, "2.0"], [str(10**15), None, "inf"]],
    ]
    kept = Workbook(cat(path / "where/id<9/sheets/t.xlsx")).rows()[1:]
    assert kept == [[1, 25569, 0.5], [3, 25569, 2]]


def test_files_in_different_zones_show_their_offsets(source, cat):
    for name, zone in {"a": "Asia/Tokyo", "b": "UTC"}.items():
        table = Table(("at", schema.timestamp(utc=True), [0]))
        write(
            source / f"t/{name}.parquet", table, metadata=arrow_keys(at=arrow_timestamp("us", zone))
        )
    assert Workbook(cat(source / "t/_all/sheets/t.xlsx")).rows()[1:] == [
        ["1970-01-01 09:00:00+09:00"],
        ["1970-01-01 00:00:00+00:00"],
    ]


def methods_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert archive.testzip() is None
        return {entry.compress_type for entry in archive.infolist()}


def test_a_small_workbook_is_smaller_than_its_csv(source, mount):
    write(source / "t.parquet", about_a_megabyte())
    sheets = mount(source) / "t.parquet/sheets"
    assert (sheets / "t.xlsx").stat().st_size < (sheets / "t.csv").stat().st_size
    assert methods_of((sheets / "t.xlsx").read_bytes()) == {zipfile.ZIP_DEFLATED}


def test_a_small_workbook_is_the_same_on_any_number_of_threads(source, cat):
    path = write(source / "t.parquet", about_a_megabyte()) / "sheets/t.xlsx"
    assert cat(path, threads=1) == cat(path, threads=3, cache="1M")


def test_a_large_workbook_is_stored(source, mount, cat):
    table = Table(*[(name, INT32, [7, *[None] * 999]) for name in "abc"])
    expected = cat(write(source / "t.parquet", table, repeat=701) / "sheets/t.xlsx")
    assert methods_of(expected) == {zipfile.ZIP_STORED}
    path = mount(source) / "t.parquet/sheets/t.xlsx"
    assert path.stat().st_size == len(expected)
    check_view(path, expected, random.Random(1))


def test_the_index_keeps_the_cell_types_of_a_large_workbook(source, mount):
    table = Table(
        *[(name, required(INT64), range(n, n + 1000)) for name, n in zip("abc", [0, 10**15, 0])]
    )
    write(source / "t.parquet", table, repeat=701)
    sizes, bytes_read = [], []
    for _ in range(2):
        m = mount(source)
        sizes.append((m / "t.parquet/sheets/t.xlsx").stat().st_size)
        bytes_read.append(m.status()["bytes_read"])
        m.unmount()
    assert sizes[0] == sizes[1] and bytes_read[1] < bytes_read[0] / 20


def test_csv(source, cat):
    table = Table(
        ("=name", STRING, ["=1+1", "-a,b", "\tx", "\r", "a=b", None]),
        ("n", INT32, [-1] * 6),
        ("x", DOUBLE, [-0.5] * 6),
        ("day", DATE, [0, 0, 0, None, -719893, 2932897]),
        ("raw", BINARY, [b"@a", b"+", b"\t", b"", None, None]),
    )
    assert cat(write(source / "t.parquet", table) / "sheets/t.csv").decode() == (
        "\ufeff'=name,n,x,day,raw\r\n"
        "'=1+1,-1,-0.5,1970-01-01,'@a\r\n"
        "\"'-a,b\",-1,-0.5,1970-01-01,'+\r\n"
        "'\tx,-1,-0.5,1970-01-01,\\x09\r\n"
        '"\'\r",-1,-0.5,,""\r\n'
        "a=b,-1,-0.5,'-0001-01-01,\r\n"
        ",-1,-0.5,'+10000-01-01,\r\n"
    )


def test_csv_options(source, cat):
    path = write(source / "t.parquet", Table(("a", BINARY, [b"\xf8"]), ("b", INT32, [None])))
    options = {"delimiter": "semicolon", "binary": "base64", "null": "NA", "noheader": True}
    assert cat(path / "sheets/t.csv", **options).decode() == "\ufeffa;b\r\n'+A==;\r\n"


@pytest.mark.parametrize(
    ("options", "in_sheet", "in_table"),
    [
        ({"delimiter": "semicolon"}, "1,234;-0,50;0,0;1.5;[1.5]", "1.234;-0.50;0.0;1.5;[1.5]"),
        ({"delimiter": ";", "decimal": "point"}, "1.234;-0.50;0.0;1.5;[1.5]", None),
        ({"delimiter": "pipe", "decimal": "comma"}, "1,234|-0,50|0,0|1.5|[1.5]", None),
        ({"decimal": "comma"}, '"1,234","-0,50","0,0",1.5,[1.5]', None),
    ],
)
def test_the_decimal_mark(source, mount, options, in_sheet, in_table):
    table = Table(
        ("a", DOUBLE, [1.234]),
        ("b", schema.decimal(9, 2), [-50]),
        ("c", DOUBLE, [0]),
        ("d", STRING, ["1.5"]),
        ("e", schema.list_of(DOUBLE), [[1.5]]),
    )
    write(source / "t.parquet", table)
    folder = mount(source, **options) / "t.parquet"
    for name, row in {"sheets/t.csv": in_sheet, "table.csv": in_table or in_sheet}.items():
        assert (folder / name).stat().st_size == len((folder / name).read_bytes())
        assert (folder / name).read_text().splitlines()[1] == row
    assert (folder / "table.txt").read_text() == "1.234\t-0.50\t0.0\t1.5\t[1.5]\n"


@pytest.mark.parametrize(("step", "first"), [("", 0), ("where/n>=50/", 50)])
def test_pieces_hold_every_row_once(source, mount, step, first):
    write(source / "t.parquet", Table(("n", INT32, range(250))), group_rows=70, page_rows=16)
    sheets = mount(source, sheet_rows=100) / f"t.parquet/{step}sheets"
    expected = [range(start, min(start + 100, 250)) for start in range(first, 250, 100)]
    workbooks = [Workbook(path.read_bytes()).rows() for path in sorted(sheets.glob("*.xlsx"))]
    assert workbooks == [[["n"], *([n] for n in piece)] for piece in expected]
    texts = [csv_rows(path.read_bytes()) for path in sorted(sheets.glob("*.csv"))]
    assert texts == [[["n"], *([str(n)] for n in piece)] for piece in expected]


def test_a_wide_table_has_shorter_pieces(source, mount):
    table = Table(*[(f"c{i}", required(schema.BOOLEAN), [True]) for i in range(600)])

    def claim_rows(footer):
        footer["num_rows"] = footer["row_groups"][0]["num_rows"] = 160_001
        for chunk in footer["row_groups"][0]["columns"]:
            chunk["meta_data"]["num_values"] = 160_001

    write(source / "t.parquet", table, edit_footer=claim_rows)
    names = sorted(os.listdir(mount(source) / "t.parquet/sheets"))
    assert names == [f"t-00{n}.{kind}" for n in (1, 2, 3) for kind in ("csv", "xlsx")]


def test_columns_go_on_to_another_worksheet(source, cat):
    table = Table(*[(f"c{i}", INT32, [i]) for i in range(16386)])
    workbook = Workbook(cat(write(source / "t.parquet", table) / "sheets/t.xlsx"))
    assert list(workbook.sheets) == ["t", "t (2)"]
    assert workbook.find("dimension")[0].get("ref") == "A1:XFD2"
    assert workbook.rows(0)[1] == list(range(16384))
    assert workbook.rows(1) == [["c16384", "c16385"], [16384, 16385]]


@pytest.mark.parametrize(
    ("name", "title"),
    [("R&D <1>", "R&D <1>"), ("'a[1]:*?\\\"", "_a_1______"), ("history", "history_")]
    + [("🙂" * 20, "🙂" * 15), ("_x0041_", "_x0041_")],
)
def test_worksheet_names(source, mount, name, title):
    write(source / f"{name}.parquet", SMALL)
    (path,) = (mount(source) / f"{name}.parquet/sheets").glob("*.xlsx")
    assert list(Workbook(path.read_bytes()).sheets) == [title]


def test_empty_tables(source, cat):
    path = write(source / "t.parquet", Table(("a", INT32, [])))
    assert Workbook(cat(path / "sheets/t.xlsx")).rows() == [["a"]]
    assert csv_rows(cat(path / "sheets/t.csv")) == [["a"]]
    assert Workbook(cat(write(source / "t.parquet", Table()) / "sheets/t.xlsx")).rows() == []


def test_a_data_set(source, cat):
    write(source / "sales/year=2023/a.parquet", Table(("n", INT32, [1])))
    write(source / "sales/year=2024/a.parquet", Table(("n", STRING, ["01"])))
    rows = Workbook(cat(source / "sales/_all/sheets/sales.xlsx")).rows()
    assert rows == [["n", "year"], ["1", "2023"], ["01", "2024"]]


@pytest.mark.threads
def test_many_first_readers_with_a_tiny_cache(source, mount, cat):
    expected = cat(write_large(source / "t.parquet", 4) / "sheets/t.xlsx")
    assert len(Workbook(expected).rows()) == 1 + 4 * about_a_megabyte().rows
    path = mount(source, cache="1M") / "t.parquet/sheets/t.xlsx"

    def read_at(offset):
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(200_000)

    offsets = [0, len(expected) - 100, *random.Random(1).sample(range(len(expected)), 14)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(read_at, offsets))
    assert found == [expected[offset : offset + 200_000] for offset in offsets]


def test_an_unreadable_column_fails_the_sheet(source, cat_error):
    path = write(source / "t.parquet", SMALL, codec="LZO")
    assert "LZO" in cat_error(path / "sheets/t.xlsx")
