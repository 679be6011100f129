"""Encodings, codecs and the habits that writers have in pages and footers."""

import math
import random
import struct

import pytest

from support import schema
from support import value_encodings as encode
from support.oracle import render
from support.schema import Table, required
from support.tables import SMALL
from support.writer import to_bytes, write

rng = random.Random(1)
INTEGERS = [rng.randrange(-(2**63), 2**63) >> rng.choice([0, 30, 60]) for _ in range(300)]
NARROW = [number >> 32 for number in INTEGERS]
WORDS = sorted(b"a long shared stem, " * rng.randrange(5) + b"%d" % n for n in NARROW) + [b""]
CODES = [b"%05d" % n for n in range(300)]
PRICES = [rng.randrange(-9999, 9999) / 4 for _ in range(100)] + [math.nan, -0.0, math.inf]
FLAGS = [True] * 100 + [False] * 50
DOUBLES = [struct.pack("d", price) for price in PRICES]

ENCODED = [
    ("DELTA_BINARY_PACKED", schema.INT64, INTEGERS, encode.delta(INTEGERS)),
    ("DELTA_BINARY_PACKED", schema.INT32, NARROW, encode.delta(NARROW, 32, 2048, 8)),
    ("DELTA_LENGTH_BYTE_ARRAY", schema.STRING, WORDS, encode.delta_lengths(WORDS)),
    ("DELTA_BYTE_ARRAY", schema.STRING, WORDS, encode.delta_prefixes(WORDS)),
    ("DELTA_BYTE_ARRAY", schema.fixed(5), CODES, encode.delta_prefixes(CODES)),
    ("BYTE_STREAM_SPLIT", schema.DOUBLE, PRICES, encode.split(DOUBLES)),
    ("ALP", schema.FLOAT, PRICES, encode.alp(PRICES, "f", 5, 3)),
    ("ALP", schema.DOUBLE, PRICES, encode.alp(PRICES, "d", 14, 12)),
    ("RLE", schema.BOOLEAN, FLAGS, encode.rle_booleans(FLAGS)),
    ("DELTA_BYTE_ARRAY", schema.STRING, [], b""),
]


@pytest.mark.parametrize("case", ENCODED, ids=lambda case: f"{case[0]}-{case[1].physical}")
def test_encoding(source, cat, case):
    encoding, type_, values, data = case
    table = Table(("a", type_, [None, *values[:9], None, *values[9:]]))
    edit = encode.encoded_as(encoding, data)
    assert cat(write(source / "t.parquet", table, version=2, edit_page=edit)) == render(table)


@pytest.mark.parametrize("codec", ["SNAPPY", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"])
def test_codec(source, cat, codec):
    table = Table(("a", schema.INT32, range(20)))
    path = write(source / "t.parquet", table, codec=codec, edit_page=encode.stored_as(codec))
    assert cat(path) == render(table)


def each_chunk(edit):
    def edit_footer(footer):
        for group in footer["row_groups"]:
            for chunk in group["columns"]:
                edit(chunk, chunk["meta_data"])

    return {"edit_footer": edit_footer, "dictionary": True}


def dictionary_at_data_offset(declare):
    def edit(_, chunk):
        start = chunk["dictionary_page_offset"]
        chunk.update(data_page_offset=start, dictionary_page_offset=declare(start))

    return each_chunk(edit)


def flag_uncompressed(page):
    page.header["data_page_header_v2"]["is_compressed"] = False


def add_needless_levels(page):
    details = page.header["data_page_header_v2"]
    if not details["repetition_levels_byte_length"]:
        details["repetition_levels_byte_length"] = 1
        encode.set_body(page, b"\x06" + page.body)


def add_empty_group(footer):
    chunks = [{"meta_data": c["meta_data"].copy()} for c in footer["row_groups"][0]["columns"]]
    for chunk in chunks:
        chunk["meta_data"].update(num_values=0, data_page_offset=0, total_compressed_size=0)
    footer["row_groups"].insert(1, {"columns": chunks, "num_rows": 0})


def loosen_schema(footer):
    footer["schema"][0].update(type="BOOLEAN", repetition_type="REPEATED")
    footer["schema"][1].update(repetition_type=None, num_children=0, converted_type=24)


HABITS = {
    "no dictionary offset": dictionary_at_data_offset(lambda start: None),
    "dictionary offset 0": dictionary_at_data_offset(lambda start: 0),
    "equal offsets": dictionary_at_data_offset(lambda start: start),
    "own file name": each_chunk(lambda chunk, _: chunk.update(file_path="t.parquet")),
    "no row count": {"edit_footer": lambda footer: footer.update(num_rows=0)},
    "empty row group": {"edit_footer": add_empty_group, "group_rows": 2},
    "loose schema": {"edit_footer": loosen_schema},
    "long footer": {"metadata": {"note": "x" * 40_000}},
    "padding": {"edit_page": lambda page: encode.set_body(page, page.body + bytes(8))},
    "needless levels": {"version": 2, "edit_page": add_needless_levels},
    "truly uncompressed": {"version": 2, "codec": "ZSTD", "edit_page": flag_uncompressed},
    "falsely uncompressed": {"version": 2, "codec": "GZIP", "edit_page": flag_uncompressed},
    "checksums": {"checksums": True, "codec": "GZIP", "dictionary": True},
}


@pytest.mark.parametrize("habit", HABITS)
def test_habit_changes_nothing(source, cat, habit):
    assert cat(write(source / "t.parquet", SMALL, **HABITS[habit])) == render(SMALL)


def flip_a_bit(page):
    page.body = page.body[:-1] + bytes([page.body[-1] ^ 1])


def with_element(**fields):
    return to_bytes(SMALL, edit_footer=lambda footer: footer["schema"][1].update(fields))


def as_summary_file():
    data = to_bytes(SMALL, **each_chunk(lambda chunk, _: chunk.update(file_path="part-0.parquet")))
    return b"PAR1" + data[-8 - int.from_bytes(data[-8:-4], "little") :]


SOUND = to_bytes(SMALL)
ONE_COLUMN = Table(("a", required(schema.INT32), [1]))
FAULTS = {
    "the file is empty": b"",
    "truncated or still being written": SOUND[:-1],
    "its 3 bytes do not end with a Parquet footer": b"PAR",
    "not a Parquet file": b"id,city\n1,Paris\n2,Oslo\n",
    "truncated or damaged": SOUND[-40:],
    "the footer is damaged": SOUND[:-9] + b"\x1f" + SOUND[-8:],
    "the file is encrypted": b"PARE" + SOUND[4:-4] + b"PARE",
    "the column is encrypted": to_bytes(
        SMALL, **each_chunk(lambda chunk, _: chunk.update(crypto_metadata={}))
    ),
    "in another file": as_summary_file(),
    "LZO compression is not supported": to_bytes(SMALL, codec="LZO"),
    "codec number 99": to_bytes(SMALL, codec=99),
    "SNAPPY data is damaged": to_bytes(SMALL, codec="SNAPPY"),
    "checksum": to_bytes(SMALL, checksums=True, edit_page=flip_a_bit),
    "(number 77)": to_bytes(ONE_COLUMN, edit_page=encode.encoded_as(77, b"1234")),
    "physical type number 8": with_element(type=8),
    "another physical type": with_element(type="DOUBLE"),
    "has 99 fields": with_element(num_children=99),
    "has 4 columns, but the schema has 5": to_bytes(
        SMALL, edit_footer=lambda footer: footer["row_groups"][0]["columns"].pop()
    ),
}


@pytest.mark.parametrize("words", FAULTS)
def test_fault_is_named(source, cat_error, words):
    path = source / "t.parquet"
    path.write_bytes(FAULTS[words])
    assert words in cat_error(path).partition(str(path))[2]
