"""where/ must skip what it can, and never a row that matches, whatever a writer has claimed."""

import ctypes
import math
import random
import struct

import pytest

from support import schema, thrift
from support.encodings import value_bytes
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, required
from support.steps import check_matches, declare_page_encodings, numbered
from support.writer import Settings, to_bytes, write

TRUSTED = Settings.created_by
ROWS = 8000
SALTS = [
    0x47B6137B,
    0x44974D91,
    0x8824AD5B,
    0xA2B7289D,
    0x705495C7,
    0x2DF1424B,
    0x9EFC4947,
    0x5C6BFB31,
]


def chunks_of(footer, column):
    return [group["columns"][column]["meta_data"] for group in footer["row_groups"]]


def bloom_filter(values, blocks=128):
    xxh64 = ctypes.CDLL("libxxhash.so.0").XXH64
    xxh64.argtypes, xxh64.restype = (
        [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64],
        ctypes.c_uint64,
    )
    words = [0] * (8 * blocks)
    for value in values:
        high, low = divmod(xxh64(value, len(value), 0), 2**32)
        for index, salt in enumerate(SALTS):
            words[8 * (high * blocks >> 32) + index] |= 1 << (low * salt % 2**32 >> 27)
    size_field, first_member = b"\x15" + thrift.zigzag(4 * len(words)), b"\x1c\x1c\0\0"
    return size_field + first_member * 3 + b"\0" + struct.pack(f"<{len(words)}I", *words)


def write_with_bloom_filters(path, table, group_rows, make=bloom_filter):
    """The filters, for column 1, go between the pages and the footer."""
    settings = {"group_rows": group_rows, "statistics": False}
    plain = to_bytes(table, **settings)
    start = len(plain) - 8 - int.from_bytes(plain[-8:-4], "little")
    _, type_, values = table.columns[1]
    stored = [value_bytes(type_, value) for value in values]
    filters = [
        make(stored[first : first + group_rows]) for first in range(0, table.rows, group_rows)
    ]

    def point_at_filters(footer):
        for number, chunk in enumerate(chunks_of(footer, 1)):
            chunk["bloom_filter_offset"] = start + sum(map(len, filters[:number]))

    footer = to_bytes(table, edit_footer=point_at_filters, **settings)[start:]
    path.write_bytes(plain[:start] + b"".join(filters) + footer)
    return path


def by_statistics(path):
    write(path, numbered(("a", INT64, range(ROWS))), group_rows=500)
    return "a=4321"


def by_null_counts(path):
    values = [None if row == 4321 else row for row in range(ROWS)]
    write(path, numbered(("a", INT64, values)), group_rows=500)
    return "a="


def by_statistics_of_elements(path):
    write(path, numbered(("a", list_of(INT64), [[row] for row in range(ROWS)])), group_rows=500)
    return "a[0]=4321"


def by_statistics_of_any_element(path):
    by_statistics_of_elements(path)
    return "a[]=4321"


def by_statistics_of_a_set_or_another_test(path):
    by_statistics(path)
    return "a={-1,4321,9000}/or/id>9000"


def by_statistics_of_every_column(path):
    by_statistics(path)
    return "*=4321"


def by_statistics_of_a_day(path):
    noons = [day * 86_400_000 + 43_200_000 for day in range(ROWS)]
    write(path, numbered(("a", schema.timestamp("MILLIS"), noons)), group_rows=500)
    return "a=1981-10-31"


def by_page_index(path):
    table = numbered(("a", STRING, [f"{row:04}" + "x" * 1000 for row in range(ROWS)]))
    write(path, table, page_rows=100, page_index=True)
    return "a>4321/where/a<4322"


def by_dictionary(path):
    rng = random.Random(0)
    values = ["m" if row == 4321 else rng.choice("abcdwxyz") for row in range(10 * ROWS)]
    settings = {"dictionary": True, "group_rows": 5000, "edit_footer": declare_page_encodings}

    def pad_data_pages(page):
        """Indices are so small that reading the dictionary would take them in too."""
        if page.column == "a" and page.number:
            page.body += bytes(500_000)
            page.header["compressed_page_size"] = len(page.body)
            page.header["uncompressed_page_size"] = len(page.body)

    write(path, numbered(("a", required(STRING), values)), edit_page=pad_data_pages, **settings)
    return "a~m"


def by_bloom_filter(path):
    write_with_bloom_filters(path, numbered(("a", INT64, range(ROWS))), 500)
    return "a=4321"


def by_bloom_filter_of_a_set(path):
    by_bloom_filter(path)
    return "a={-1,4321,9000}"


@pytest.mark.parametrize(
    "make",
    [
        by_statistics,
        by_null_counts,
        by_statistics_of_elements,
        by_statistics_of_any_element,
        by_statistics_of_a_set_or_another_test,
        by_statistics_of_every_column,
        by_statistics_of_a_day,
        by_page_index,
        by_dictionary,
        by_bloom_filter,
        by_bloom_filter_of_a_set,
    ],
)
def test_skipping_saves_reading(source, mount, parquetfs, make):
    condition = make(source / "t.parquet")
    bytes_read = {}
    for skipping in ("on", "off"):
        parquetfs.environment["PARQUETFS_SKIP"] = skipping
        m = mount(source, noindex=True)
        folder = m / "t.parquet/where" / condition
        assert folder.is_dir()
        before = m.status()["bytes_read"]
        assert (folder / "columns/id.txt").read_text() == "4321\n"
        bytes_read[skipping] = m.status()["bytes_read"] - before
    assert bytes_read["on"] < bytes_read["off"] / 3


def test_a_partition_that_is_ruled_out_is_not_decoded(source, cat, cat_error):
    def break_page(page):
        page.body = bytes(len(page.body))

    write(source / "k=1/t.parquet", Table(("n", INT32, [5])), checksums=True, edit_page=break_page)
    write(source / "k=2/t.parquet", Table(("n", INT32, [6])))
    assert cat(source / "_all/where/n>0/where/k=2/table.csv") == b"n,k\n6,2\n"
    assert "checksum" in cat_error(source / "_all/where/n>0/table.csv")


def claim(type_, values, low, high, *, legacy=False, order=True, writer=TRUSTED, **counts):
    """A table, and settings for a file whose statistics give these bounds and counts."""
    names = ("min", "max") if legacy else ("min_value", "max_value")
    bounds = [
        bound if isinstance(bound, bytes) else value_bytes(type_, bound) for bound in (low, high)
    ]

    def edit(footer):
        chunks_of(footer, 1)[0]["statistics"] = dict(zip(names, bounds)) | counts
        footer["column_orders"] = footer["column_orders"] if order else None

    settings = {"edit_footer": edit, "created_by": writer, "dictionary": "fastparquet" in writer}
    return numbered(("a", type_, values)), settings


UINT32, MONEY = schema.integer(32, False), schema.decimal(4, 0, schema.FIXED)
UNKNOWN_TEXT = schema.annotated(STRING, logicalType={"NOT_YET_INVENTED": {}})
OLD_ARROW = "parquet-cpp version 1.3.2-SNAPSHOT"
CLAIMS = {
    "NaN left out": (claim(DOUBLE, [1, math.nan], 1, 1), {"a!=1": [1], "a=nan": [1]}),
    "NaN counted": (claim(DOUBLE, [1, math.nan], 1, 1, nan_count=1), {"a!=1": [1]}),
    "NaN as the maximum": (claim(DOUBLE, [1, 9, math.nan], 5, math.nan), {"a=1": [0], "a>8": [1]}),
    "NaN as both bounds": (claim(DOUBLE, [math.nan, 1], math.nan, math.nan), {"a<2": [1]}),
    "NaN hid a page": (claim(DOUBLE, [1, math.nan, 9], 1, 1, legacy=True), {"a=9": [2]}),
    "NaN hid a page from Arrow": (
        claim(DOUBLE, [1, math.nan, 9], 1, 1, writer=OLD_ARROW),
        {"a=9": [2]},
    ),
    "NaN hid a page from Polars": (
        claim(DOUBLE, [1, math.nan, 9], 1, 1, writer="Polars"),
        {"a=9": [2]},
    ),
    "the other zero": (claim(DOUBLE, [-0.0, 0.0], 0.0, -0.0), {"a=0": [0, 1], "a<=-0": [0, 1]}),
    "unsigned as signed": (
        claim(UINT32, [1, 2**31, 2**32 - 1, 2**31 + 5], 2**31, 2**31 + 5, legacy=True),
        {"a=1": [0], "a>4e9": [2]},
    ),
    "unsigned in no order": (claim(UINT32, [1, 2**31], 2**31, 2**31, order=False), {"a=1": [0]}),
    "text as signed": (claim(STRING, ["az", "aé", "b"], "aé", "b", legacy=True), {"a=az": [0]}),
    "text in no order": (claim(STRING, ["b", "z", "cc"], "b", "cc", order=False), {"a=z": [1]}),
    "decimals as signed bytes": (
        claim(MONEY, [1, 128, 256], 128, 256, writer=OLD_ARROW),
        {"a=1": [0]},
    ),
    "decimals as unsigned": (claim(MONEY, [1, -5, 7], 1, 7, writer="Polars"), {"a<0": [1]}),
    "cut and rounded up": (claim(STRING, ["abc", "xyz"], "a", "y"), {"a=abc": [0], "a>=xyz": [1]}),
    "cut and not rounded": (claim(STRING, ["abc", "xyz"], "ab", "xy"), {"a=xyz": [1], "a>xy": [1]}),
    "cut to one bound": (claim(STRING, ["ab", "abc"], "ab", "ab"), {"a!=ab": [1]}),
    "cut number": (claim(INT64, [2**40], b"\0\0\0\0", b"\0\0\0\0"), {"a>5": [0]}),
    "bounds swapped": (claim(INT32, [1, 5, 9], 9, 1), {"a=5": [1]}),
    "labels of a categorical": (
        claim(INT32, [2, 9, 3], 2, 3, legacy=True, writer="fastparquet-python version 2024.11.0"),
        {"a=9": [1]},
    ),
    "an untested writer": (
        claim(INT32, [1, None], 5, 6, null_count=0, writer="Parquet.Net version 4.25.0"),
        {"a=1": [0], "a=": [1]},
    ),
    "an unknown logical type": (claim(UNKNOWN_TEXT, ["a", "B", "c"], "a", "c"), {"a=B": [1]}),
    "nulls not counted": (claim(INT32, [1, None], 1, 1, null_count=0, order=False), {"a=": [1]}),
    "nulls not counted by Arrow": (
        claim(INT32, [1, None], 1, 1, null_count=0, writer="parquet-cpp-arrow version 5.0.0"),
        {"a=": [1]},
    ),
    "nulls counted twice": (claim(INT32, [1, None], 1, 1, null_count=2), {"a=1": [0], "a!=": [0]}),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_misleading_statistics_lose_no_row(source, parquetfs, name):
    (table, settings), conditions = CLAIMS[name]
    check_matches(parquetfs, write(source / "t.parquet", table, **settings), conditions)


@pytest.mark.parametrize(
    "edit",
    [
        lambda index: index.update(null_pages=[True] * 3, null_counts=[-1] * 3),
        lambda index: index.update(min_values=index["min_values"][1:]),
        lambda index: index.update(max_values=[b""] * 3),
        lambda index: index.update(null_pages=None, null_counts=None),
        lambda index: index.update(boundary_order="DESCENDING"),
    ],
)
def test_a_faulty_page_index_loses_no_row(source, parquetfs, edit):
    table = numbered(("a", INT32, [1, 2, 3, None, 5, 6]))
    path = write(source / "t.parquet", table, page_rows=2, page_index=True, edit_column_index=edit)
    check_matches(parquetfs, path, {"a=1": [0], "a>2": [2, 4, 5], "a=": [3]})


def by_bloom_filter_of_a_set(path):
    by_bloom_filter(path)
    return "a={-1,4321,9000}"


@pytest.mark.parametrize(
    "make",
    [
        bloom_filter,
        lambda values: b"\xff" * 100,
        lambda values: bloom_filter([], 1).replace(b"\x1c\x1c", b"\x1c\x2c", 1),
        lambda values: bloom_filter([], 1000)[:100],
        lambda values: bloom_filter(values).replace(thrift.zigzag(4096), thrift.zigzag(2048), 1),
    ],
)
def test_a_bloom_filter_loses_no_row(source, parquetfs, make):
    table = numbered(("a", DOUBLE, [-0.0, math.nan, 2.5, -7]))
    path = write_with_bloom_filters(source / "t.parquet", table, 2, make)
    check_matches(
        parquetfs, path, {"a=0": [0], "a=nan": [1], "a=2.5": [2], "a=-7": [3], "a!=0": [1, 2, 3]}
    )
