"""Small files that claim gigabytes or billions of rows, read under a cap on memory and time."""

import errno
import struct
import subprocess

import pytest

from support import schema
from support import value_encodings as encode
from support.encodings import length_prefixed
from support.mounts import assert_fails
from support.oracle import render
from support.schema import Table, annotated, required
from support.tables import SMALL
from support.thrift import varint, zigzag
from support.writer import to_bytes, write

pytestmark = pytest.mark.unsanitized

MIB = 1 << 20
BILLIONS = 2**31 - 1


def capped(megabytes):
    return ["prlimit", f"--data={megabytes * MIB}", "--cpu=20"]


def run_of(count, value):
    return varint(count << 1) + bytes([value])


def steady(count, first, step):
    """DELTA_BINARY_PACKED needs no bits for values that rise evenly."""
    return varint(1 << 30) + b"\1" + varint(count) + zigzag(first) + (zigzag(step) + b"\0") * 2


def claiming(type_, value, values, body=None, rows=None, encoding=None, size=None, **options):
    """Columns of one data page that declares so many values, and `size` bytes if that is given."""
    columns = options.pop("columns", 1)

    def edit_page(page):
        if details := page.header.get("data_page_header"):
            details.update(num_values=values, encoding=encoding or details["encoding"])
            encode.set_body(page, body or page.body, size)

    def edit_footer(footer):
        for group in footer["row_groups"]:
            group["num_rows"] = rows or values
            for chunk in group["columns"]:
                chunk["meta_data"]["num_values"] = values

    table = Table(*[(f"c{number}", type_, [value]) for number in range(columns)])
    edits = {"edit_page": edit_page, "edit_footer": edit_footer}
    return to_bytes(table, statistics=False, **edits, **options)


def one_long_list(element, value, count, definition, data=b""):
    repetitions = length_prefixed(run_of(1, 0) + run_of(count - 1, 1))
    body = repetitions + length_prefixed(run_of(count, definition)) + data
    return claiming(schema.list_of(element), [value], count, body, rows=1, dictionary=True)


def with_footer(footer):
    return b"PAR1" + footer + struct.pack("<I", len(footer)) + b"PAR1"


def long_dictionary(page):
    if details := page.header.get("dictionary_page_header"):
        details["num_values"] = BILLIONS


def nested(depth):
    type_ = schema.INT32
    for _ in range(depth - 1):
        type_ = schema.struct(a=type_)
    return Table(("a", type_, [None]))


INT64, STRING = required(schema.INT64), required(schema.STRING)
REFUSED = {
    "footer size": (b"PAR1" + struct.pack("<I", BILLIONS) + b"PAR1", "does not fit"),
    "schema length": (with_footer(b"\x29\xfc" + varint(BILLIONS) + bytes(99)), "damaged"),
    "nesting": (to_bytes(nested(101)), "limit of 100 levels"),
    "rows": (claiming(INT64, 1, 1, rows=2**62), "over the limit"),
    "rows with no pages": (claiming(INT64, 1, 1, rows=2**40), "row group 0"),
    "page size": (claiming(INT64, 1, 1, size=BILLIONS, codec="ZSTD"), "limit of 512 MiB"),
    "compression": (claiming(INT64, 1, 1, size=500 * MIB, codec="SNAPPY"), "cannot hold"),
    "numbers": (claiming(INT64, 1, BILLIONS), "but the page has 8"),
    "strings": (claiming(STRING, "x", BILLIONS), "but the page has 5"),
    "levels": (claiming(schema.INT64, 1, BILLIONS), "levels end before"),
    "dictionary": (to_bytes(SMALL, dictionary=True, edit_page=long_dictionary), "values need"),
    "booleans": (
        claiming(
            required(schema.BOOLEAN),
            True,
            BILLIONS,
            length_prefixed(run_of(BILLIONS, 1)),
            encoding="RLE",
        ),
        "limit of 512 MiB",
    ),
    "deltas": (
        claiming(INT64, 1, BILLIONS, steady(BILLIONS, 0, 1), encoding="DELTA_BINARY_PACKED"),
        "limit of 512 MiB",
    ),
    "prefixes": (
        claiming(
            STRING,
            "x",
            50_000,
            steady(50_000, 0, 1)[:-2] + steady(50_000, 1, 0)[:-2] + bytes(50_000),
            encoding="DELTA_BYTE_ARRAY",
        ),
        "limit of 512 MiB",
    ),
    "list of nulls": (one_long_list(schema.INT64, None, BILLIONS, 2), "limit of 512 MiB"),
    "list of one word": (one_long_list(schema.STRING, "x" * 4000, MIB, 3, b"\0"), "512 MiB"),
    "decimal scale": (
        to_bytes(Table(("a", annotated(INT64, converted_type="DECIMAL", scale=BILLIONS), [1]))),
        "scale",
    ),
}


@pytest.mark.parametrize("claim", REFUSED)
def test_cat_refuses(source, parquetfs, claim):
    data, words = REFUSED[claim]
    path = source / "t.parquet"
    path.write_bytes(data)
    result = subprocess.run(
        [*capped(1024), *parquetfs.command("cat", path)], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert words in result.stderr.partition(str(path))[2]


def test_a_mount_refuses_and_serves_on(source, mount):
    for claim, (data, _) in REFUSED.items():
        (source / f"{claim}.parquet").write_bytes(data)
    write(source / "good.parquet", SMALL)
    m = mount(source, prefix=capped(1024), threads=2)
    for claim, (_, words) in REFUSED.items():
        assert_fails(errno.EIO, (m / f"{claim}.parquet/table.csv").read_bytes)
        assert words in (m / f"{claim}.parquet/error.txt").read_text()
    assert (m / "good.parquet/table.csv").read_bytes() == render(SMALL)


def test_limits_on_the_footer(source, cat, cat_error):
    assert cat(write(source / "deep.parquet", nested(100))) == render(nested(100))

    leaf = b"\x15\x02\x38\x00\x00"
    schema_list = b"\x29\xfc" + varint(100_002) + b"\x55" + zigzag(100_001) + b"\0" + leaf * 100_001
    (source / "wide.parquet").write_bytes(with_footer(schema_list + b"\0"))
    assert "100001 columns are over the limit" in cat_error(source / "wide.parquet")

    with (source / "long.parquet").open("wb") as sparse:
        sparse.seek(300 * MIB)
        sparse.write(struct.pack("<I", 257 * MIB) + b"PAR1")
    assert "limit of 256 MiB" in cat_error(source / "long.parquet")


def all_null(type_):
    return claiming(type_, None, BILLIONS, length_prefixed(run_of(BILLIONS, 0)), columns=2)


# These hold what they claim. Each comes with its first row.
PAGE_VALUES = 4 * MIB
VAST = {
    "nulls": (all_null(schema.INT64), b",\n"),
    "nulls of 500 MB": (all_null(schema.fixed(500 * MIB)), b",\n"),
    "pages that do not fit together": (
        claiming(
            INT64,
            1,
            PAGE_VALUES,
            steady(PAGE_VALUES, 7, 1),
            encoding="DELTA_BINARY_PACKED",
            columns=10,
            repeat=8,
        ),
        b"7," * 9 + b"7\n",
    ),
}


@pytest.mark.parametrize("name", VAST)
def test_a_vast_table_starts_at_once(source, parquetfs, name):
    data, first_row = VAST[name]
    (source / "t.parquet").write_bytes(data)
    command = parquetfs.command("cat", source / "t.parquet", noheader=True, threads=2, cache="16M")
    with subprocess.Popen([*capped(300), *command], stdout=subprocess.PIPE) as cat:
        assert cat.stdout.readline() == first_row
        assert len(cat.stdout.read(100_000)) == 100_000
