"""Reading an .xlsx file as ECMA-376 says to, and values that spreadsheets tend to spoil."""

import datetime
import io
import re
import zipfile
from dataclasses import dataclass
from xml.etree import ElementTree

from support import schema
from support.schema import BINARY, DATE, DOUBLE, INT64, STRING, Table, decimal, time, timestamp

NAMESPACES = {"": "http://schemas.openxmlformats.org/spreadsheetml/2006/main"}
KEEP_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def unescape(text):
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)


def cell_value(cell):
    if cell.get("t") == "inlineStr":
        element = cell.find("is/t", NAMESPACES)
        text = element.text or ""
        return unescape(text if element.get(KEEP_SPACE) == "preserve" else text.strip(" \t\r\n"))
    text = cell.findtext("v", None, NAMESPACES)
    if text is None:
        return None
    return {"0": False, "1": True}[text] if cell.get("t") == "b" else float(text)


class Workbook:
    """`sheets` maps each worksheet's name to its XML. Reading them verifies their checksums."""

    def __init__(self, data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self.parts = {n: ElementTree.fromstring(archive.read(n)) for n in archive.namelist()}
        names = self.parts["xl/workbook.xml"].iterfind("sheets/sheet", NAMESPACES)
        self.sheets = {
            unescape(sheet.get("name")): self.parts[f"xl/worksheets/sheet{number}.xml"]
            for number, sheet in enumerate(names, 1)
        }

    def find(self, path, sheet=0):
        return list(self.sheets.values())[sheet].findall(path, NAMESPACES)

    def rows(self, sheet=0):
        return [[cell_value(cell) for cell in row] for row in self.find("sheetData/row", sheet)]


@dataclass
class Case:
    type: schema.Type
    stored: object
    shown: str  # by a spreadsheet program
    value: object = None  # what the cell holds, if that is not the text that it shows

    def __post_init__(self):
        if self.value is None and self.stored is not None:
            self.value = self.shown


def since_1970(text, unit):
    return (datetime.datetime.fromisoformat(text) - datetime.datetime(1970, 1, 1)) // unit


def day(text, fits=True):
    value = datetime.datetime.fromisoformat(text) if fits else None
    return Case(DATE, since_1970(text, datetime.timedelta(1)), text, value)


def stamp(text, fits=True, utc=False):
    value = datetime.datetime.fromisoformat(text) if fits else None
    micros = since_1970(text, datetime.timedelta(microseconds=1))
    return Case(timestamp("MICROS", utc), micros, text + "+00:00" * utc, value)


TEXTS = [
    *["=1+1", "+1", "-1", "@SUM(A1)", "'quoted", "00123", "1e5", "1/2", "TRUE", "#N/A", "SEPT2"],
    *["  spaced ", "\ttab", "two\nlines", "a<b>&amp;]]>", '"a", b', "naïve 日本語 🙂", "\x01\x1f"],
    *[
        "_x0041_",
        "_x005F_x0041_",
        "_x0041\x01",
        "_x41_",
        "pos_x",
        "\ufffd\ufffe\uffff",
        "é" * 32767,
    ],
]

CASES = [
    *[Case(STRING, text, text) for text in TEXTS],
    Case(STRING, None, ""),
    Case(STRING, b"\xff\0", r"\xff\x00"),
    Case(STRING, "a" * 32758 + "🙂" * 5, "a" * 32758 + "...[cut]"),
    Case(BINARY, b"=\n\\<_x0041_", r"=\x0a\x5c<_x0041_"),
    Case(schema.BOOLEAN, True, "TRUE", True),
    Case(schema.BOOLEAN, False, "FALSE", False),
    *[Case(INT64, n, str(n), n) for n in (0, -7, 123456789012345, -999999999999999)],
    *[Case(INT64, n, str(n)) for n in (10**15, 1234567890123456789, -(2**63))],
    Case(schema.integer(64, signed=False), 2**64 - 1, str(2**64 - 1)),
    Case(decimal(9, 2), 1230, "12.30", 12.3),
    Case(decimal(9, 2), -5, "-0.05", -0.05),
    Case(decimal(18, 2), 123456789012345, "1234567890123.45", 1234567890123.45),
    Case(decimal(18, 2), 1234567890123456, "12345678901234.56"),
    Case(decimal(18, 2), 999999999999999, "9999999999999.99"),
    Case(decimal(38, 18), 15 * 10**17, "1.500000000000000000", 1.5),
    Case(decimal(38, 18), 123, "0.000000000000000123", 1.23e-16),
    Case(decimal(38, 20), 123, "0." + "0" * 17 + "123", 1.23e-18),
    Case(decimal(38, 21), 1, "0." + "0" * 20 + "1"),
    *[Case(DOUBLE, x, repr(x), x) for x in (8.57, 1.0, -0.000123456789012345, 12345678901234.5)],
    Case(DOUBLE, 0.1 + 0.2, "0.3", 0.1 + 0.2),
    Case(DOUBLE, 1.5e-7, "1.5E-07", 1.5e-7),
    Case(DOUBLE, -1.25e300, "-1.25E+300", -1.25e300),
    *[Case(DOUBLE, float(text), text) for text in ("nan", "inf", "-inf", "5e-324", "1e+308")],
    Case(schema.FLOAT, 8.57, "8.57", 8.57),
    *[day(text) for text in ("1900-03-01", "2024-02-29", "9999-12-31")],
    *[day(text, fits=False) for text in ("1900-02-28", "1815-12-10", "0001-01-01")],
    Case(DATE, 2932897, "+10000-01-01"),
    stamp("2024-02-29 13:05:09"),
    stamp("1970-05-27 07:36:12"),
    stamp("1969-12-31 23:59:59.999"),
    stamp("9999-12-31 23:59:59.001"),
    stamp("2024-02-29 00:00:00", utc=True),
    stamp("2024-02-29 13:05:09.250", utc=True),
    stamp("2024-02-29 13:05:09.000001", fits=False, utc=True),
    stamp("1899-12-31 12:00:00", fits=False),
    Case(timestamp("NANOS"), 1, "1970-01-01 00:00:00.000000001"),
    Case(schema.INT96, 10**9, "1970-01-01 00:00:01", datetime.datetime(1970, 1, 1, 0, 0, 1)),
    Case(time("MILLIS"), 47109000, "13:05:09", datetime.time(13, 5, 9)),
    Case(time("MILLIS"), 86399999, "23:59:59.999", datetime.time(23, 59, 59, 999000)),
    Case(time("MILLIS"), 90000000, "25:00:00"),
    Case(time("NANOS"), 1, "00:00:00.000000001"),
    Case(schema.INTERVAL, (11, 4, 60500), "P11M4DT60.5S"),
    Case(schema.UUID, bytes(16), "00000000-0000-0000-0000-000000000000"),
    Case(schema.list_of(STRING), ["<a>", None], '["<a>",null]'),
]


def table_of_cases():
    """A row per case, and the number of each case's column. Each that is text has its own."""
    keys = [(case.type, isinstance(case.value, str) and case.value) for case in CASES]
    places = [keys.index(key) for key in keys]
    firsts = sorted(set(places))
    columns = [
        (
            f"={first}",
            CASES[first].type,
            [c.stored if p == first else None for c, p in zip(CASES, places)],
        )
        for first in firsts
    ]
    return Table(*columns), [firsts.index(place) for place in places]
