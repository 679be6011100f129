"""Public files from many writers, through a real mount."""

import gzip
import random

import pyarrow.parquet as pq
import pytest

from support.checks import check_view, strict_json
from support.corpus import CORPUS
from support.oracle import render
from support.schema import Table, time

EXPECTED = sorted(
    str(path.relative_to(CORPUS)).removesuffix(".csv.gz")
    for folder in ["apache", "wild"]
    for path in (CORPUS / folder).rglob("*.csv.gz")
)
WITHOUT_TEXT = sorted(
    {str(path.relative_to(CORPUS)) for path in CORPUS.glob("wild/**/*.parquet")} - set(EXPECTED)
)


def check_every_row_is_there(folder):
    rows = strict_json((folder / "metadata.json").read_bytes())["rows"]
    objects = [strict_json(line) for line in (folder / "table.jsonl").read_bytes().splitlines()]
    assert (folder / "table.txt").read_bytes().count(b"\n") == len(objects) == rows
    assert not (folder / "error.txt").exists()


def test_the_corpus_is_there():
    assert len(EXPECTED) >= 135


@pytest.mark.parametrize("name", EXPECTED)
def test_table_is_the_expected_text(mount, name):
    path = CORPUS / name
    folder = mount(path.parent) / path.name
    expected = gzip.decompress((CORPUS / f"{name}.csv.gz").read_bytes())
    check_view(folder / "table.csv", expected, random.Random(name))
    if expected:
        check_every_row_is_there(folder)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("datapage_v1-corrupt-checksum.parquet", "checksum"),
        ("rle-dict-uncompressed-corrupt-checksum.parquet", "checksum"),
        ("uniform_encryption.parquet", "encrypted"),
        ("encrypt_columns_plaintext_footer.parquet", "encrypted"),
    ],
)
def test_refusals_name_their_cause(mount, name, cause):
    folder = mount(CORPUS / "apache") / name
    with pytest.raises(OSError, match="Input/output error"):
        (folder / "table.csv").read_bytes()
    assert cause in (folder / "error.txt").read_text().replace(name, "")


# Files that have no expected text: a column, and its first value by the specification.
FIRST_VALUES = [
    ("apache/incorrect_map_schema", "my_map", '{"parent":"another","name":"report"}'),
    ("wild/apache-drill/datetime", "time_map.time", "00:00:03.6"),
    ("wild/apache-impala/create_table_like_parquet_test", "col_map", '{"A":[11,12],"B":[21,22]}'),
    ("wild/duckdb-duckdb/bigdecimal", "bigdec", "0.5" + "0" * 37),
    ("wild/duckdb-duckdb/byte_array_decimal_empty_value", "value", "1.00"),
    ("wild/duckdb-duckdb/snowflake_variant", "PAYLOAD", '{"age":30,"name":"alice"}'),
    ("wild/facebookincubator-velox/row_map_array", "c.c1", '{"a":[1],"b":[2,null]}'),
    ("wild/hangxie-parquet-tools/all-types", "Bson", '{"0":0}'),
    ("wild/LibertyDSNP-parquetjs/fruits", "inter", "P42M23DT0.777S"),
]


@pytest.mark.parametrize(("name", "column", "text"), FIRST_VALUES)
def test_first_value(cat, name, column, text):
    assert cat(CORPUS / f"{name}.parquet/columns/{column}.txt").decode().startswith(text + "\n")


@pytest.mark.parametrize("name", WITHOUT_TEXT)
def test_every_row_of_the_other_files_reads(mount, name):
    check_every_row_is_there(mount(CORPUS / name).path)


def test_plain_columns_beside_encrypted_ones(cat):
    path = CORPUS / "apache/encrypt_columns_plaintext_footer.parquet"
    values = pq.read_table(path, columns=["int32_field"]).column(0).cast("int32").to_pylist()
    expected = render(Table(("", time("MILLIS"), values)), "txt")
    assert cat(path / "columns/int32_field.txt") == expected


def test_a_gigabyte_in_one_value_meets_a_limit(cat_error):
    assert "over the limit" in cat_error(CORPUS / "apache/large_string_map.brotli.parquet")
