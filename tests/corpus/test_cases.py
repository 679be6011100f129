"""Files and folders that are easily misread, each with the text that its writer reads back."""

import csv
import io
import json

import pytest

from support.checks import strict_json
from support.corpus import CORPUS
from support.steps import path_of, quoted
from support.workbook import Workbook

FOLDER = CORPUS / "missed"
CASES = {case["path"]: case for case in json.loads((FOLDER / "cases.json").read_text())}
FILE_CASES = [path for path in CASES if "_all/" not in path]


def check_text(path, found):
    found, expected = found.decode().split("\n"), CASES[path]["text"].split("\n")
    if path in FILE_CASES:
        assert found == expected
    else:
        assert (found[0], sorted(found[1:])) == (expected[0], sorted(expected[1:]))


def check_refusal(path, message):
    assert "or_refusal_naming" in CASES[path], message
    assert CASES[path]["or_refusal_naming"] in message


def rows_of(text):
    return [row or [""] for row in csv.reader(io.StringIO(text, newline=""))]


@pytest.mark.parametrize("path", CASES)
def test_through_cat(parquetfs, path):
    result = parquetfs.run("cat", FOLDER / path)
    if result.returncode:
        check_refusal(path, result.stderr)
    else:
        check_text(path, result.stdout)


@pytest.mark.parametrize("path", CASES)
def test_through_a_mount(mount, path):
    """A folder is the source itself, since a mount does not show the folders inside a lake."""
    source = FOLDER if path in FILE_CASES else FOLDER / path.partition("/_all/")[0]
    view = mount(source) / (FOLDER / path).relative_to(source)
    try:
        found = view.read_bytes()
    except OSError:
        check_refusal(path, view.with_name("error.txt").read_text())
    else:
        check_text(path, found)
        assert view.stat().st_size == len(found)


@pytest.mark.parametrize("path", FILE_CASES)
def test_every_format_agrees(mount, cat, path):
    header, *rows = rows_of(CASES[path]["text"])
    folder = (mount(FOLDER) / path).parent
    for name in ("table.tsv", "table.txt", "table.jsonl"):
        assert (folder / name).read_bytes() == cat((FOLDER / path).with_name(name))

    lines = ["\t".join(row) + "\n" for row in (header, *rows)]
    assert (folder / "table.tsv").read_text() == "".join(lines)
    assert (folder / "table.txt").read_text() == "".join(lines[1:])
    objects = (folder / "table.jsonl").read_text().splitlines()
    for line, row in zip(objects, rows, strict=True):
        for value, cell in zip(strict_json(line).values(), row, strict=True):
            assert value == (cell if isinstance(value, str) else strict_json(cell or "null"))

    (sheet,) = folder.glob("sheets/*.csv")
    found = rows_of(sheet.read_text(encoding="utf-8-sig"))
    assert [[cell.removeprefix("'") for cell in row] for row in found] == [header, *rows]
    found = Workbook(sheet.with_suffix(".xlsx").read_bytes()).rows()
    for cells, row in zip(found, [header, *rows], strict=True):
        for value, cell in zip(cells, row, strict=True):
            if not isinstance(value, float):
                assert (json.dumps(value) if isinstance(value, bool) else value or "") == cell
            elif "-" not in cell[1:]:
                assert value == float(cell)


@pytest.mark.parametrize("path", FILE_CASES)
def test_where_finds_each_value_as_it_is_printed(cat, path):
    header, *rows = rows_of(CASES[path]["text"])
    for row in rows:
        for column, (name, cell) in enumerate(zip(header, row)):
            step = path_of("where", f"{name}={quoted(cell) if cell else ''}")
            found = cat((FOLDER / path).parent / step / "table.csv").decode()
            assert rows_of(found)[1:] == [other for other in rows if other[column] == cell]
