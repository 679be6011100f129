"""sheets/, opened straight from a mount by LibreOffice Calc, openpyxl and unzip."""

import csv
import shutil
import subprocess

import openpyxl
import pytest

from support.program import PATIENCE, unavailable
from support.schema import DOUBLE, INT32, INT64, STRING, Table, decimal, timestamp
from support.workbook import CASES, table_of_cases, unescape
from support.writer import write

# Comma, double quote, UTF-8, all text in quotes, and each cell as it is shown.
AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,true"


@pytest.fixture
def sheets(source, mount):
    write(source / "t.parquet", table_of_cases()[0])
    return mount(source) / "t.parquet/sheets"


@pytest.fixture
def calc(tmp_path):
    if not shutil.which("soffice"):
        unavailable("LibreOffice is not installed")

    def shown(path, *arguments, quoting=csv.QUOTE_MINIMAL):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", *arguments, "--convert-to", AS_SHOWN, path]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=PATIENCE)
        with (tmp_path / f"{path.stem}.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file, quoting=quoting))

    return shown


def cells_of_cases(rows):
    table, places = table_of_cases()
    assert list(rows[0]) == [name for name, _, _ in table.columns]
    return [row[place] for row, place in zip(rows[1:], places, strict=True)]


def test_calc_shows_every_value(sheets, calc):
    assert cells_of_cases(calc(sheets / "t.xlsx")) == [case.shown for case in CASES]


def test_calc_runs_nothing_in_the_csv(source, mount, calc):
    texts = ["=1+1", "+1+1", "naïve 日本語", "two\nlines", None]
    write(source / "t.parquet", Table(("=a", STRING, texts), ("n", INT32, [-1] * 5)))
    shown = ["'=1+1", "'+1+1", "naïve 日本語", "two\nlines", ""]
    expected = [["'=a", "n"], *([text, "-1"] for text in shown)]
    # Without its import dialog, Calc 7.4 does not look for a byte-order mark.
    path = mount(source) / "t.parquet/sheets/t.csv"
    assert calc(path, "--infilter=CSV:44,34,76") == expected


def test_calc_with_german_settings_reads_the_numbers(source, mount, calc):
    table = Table(
        ("x", DOUBLE, [1.234, -1.5e-07]),
        ("d", decimal(9, 3), [1234, 12345678]),
        ("at", timestamp("MILLIS"), [1250, 1250]),
    )
    write(source / "t.parquet", table)
    german = "--infilter=CSV:59,34,76,1,,1031"
    found = {}
    for name, options in {"default": {}, "point": {"decimal": "point"}}.items():
        path = mount(source, delimiter="semicolon", **options) / "t.parquet/sheets/t.csv"
        found[name] = calc(path, german)[1:]
    assert [float(cell) for row in found["default"] for cell in row[:2]] == [
        1.234,
        1.234,
        -1.5e-07,
        12345.678,
    ]
    assert found["default"][0][2] == "1970-01-01 00:00:01.25"
    assert found["point"][0][:2] == ["1234", "1234"]


def test_calc_finds_one_type_in_each_column(source, mount, calc):
    table = Table(("id", INT64, [7, 10**18]), ("at", timestamp(), [0, 1]), ("n", INT64, [7, 8]))
    write(source / "t.parquet", table)
    rows = calc(mount(source) / "t.parquet/sheets/t.xlsx", quoting=csv.QUOTE_NONNUMERIC)[1:]
    assert rows == [["7", "1970-01-01 00:00:00", 7], [str(10**18), "1970-01-01 00:00:00.000001", 8]]


@pytest.mark.parametrize("read_only", [False, True])
def test_openpyxl_reads_every_value(sheets, read_only):
    with (sheets / "t.xlsx").open("rb") as file:
        sheet = openpyxl.load_workbook(file, read_only=read_only).active
        cells = list(sheet.iter_rows())
    assert cells[0][0].font.bold
    assert not any(cell.data_type in "fe" for row in cells for cell in row)
    # openpyxl leaves the _x0001_ escapes of inline strings to its caller.
    values = cells_of_cases([[cell.value for cell in row] for row in cells])
    found = [unescape(value) if isinstance(value, str) else value for value in values]
    assert found == [case.value for case in CASES]


def test_unzip_accepts_it(sheets):
    subprocess.run(["unzip", "-tq", sheets / "t.xlsx"], check=True)
