"""Random tables, written by other programs with random settings, against the oracle."""

import io
import random

import duckdb
import fastparquet
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from support import schema
from support.arrow import to_arrow
from support.checks import check_table, random_text_options, seeds
from support.generate import ARROW_TYPES, COMMON_TYPES, Generator

ROWS = [0, 1, 8, 129, 1000, 3000]
ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}


def pick(rng, **choices):
    return {name: rng.choice(values) for name, values in choices.items()}


def random_encodings(rng, table, settings):
    empty = io.BytesIO()
    pq.write_table(table.slice(0, 0), empty, **settings)
    leaves = pq.ParquetFile(empty).schema
    return {leaf.path: rng.choice(["PLAIN", *ENCODINGS[leaf.physical_type]]) for leaf in leaves}


def by_pyarrow(rng, path):
    table = Generator(rng, ARROW_TYPES).table(rng.choice(ROWS))
    settings = pick(
        rng,
        compression=["none", "snappy", "gzip", "zstd", "lz4", "brotli"],
        data_page_version=["1.0", "2.0"],
        row_group_size=[100, 10**6],
        data_page_size=[50, 2000, 10**6],
        write_batch_size=[5, 1024],
        dictionary_pagesize_limit=[100, 10**6],
        use_dictionary=[False, True],
        use_compliant_nested_type=[False, True],
        store_decimal_as_integer=[False, True],
        write_statistics=[False, True],
        write_page_index=[False, True],
        write_page_checksum=[False, True],
    )
    arrow = to_arrow(table)
    if not settings["use_dictionary"]:
        settings["column_encoding"] = random_encodings(rng, arrow, settings)
    pq.write_table(arrow, path, **settings)
    return table


class WithoutNegativeZero(Generator):
    """DuckDB's dictionaries store 0.0 and -0.0 as whichever came first."""

    def float(self, code):
        return super().float(code) + 0.0


def by_duckdb(rng, path):
    types = [*COMMON_TYPES, schema.time(), schema.UUID]
    table = WithoutNegativeZero(rng, types).table(rng.choice(ROWS))
    settings = pick(
        rng,
        compression=["uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli"],
        parquet_version=["V1", "V2"],
        row_group_size=[2048, 122_880],
        dictionary_size_limit=[0, 10, 10_000],
    )
    with duckdb.connect() as database:
        database.register("source", to_arrow(table))
        options = ", ".join(f"{name} {value}" for name, value in settings.items())
        database.execute(f"COPY source TO '{path}' (FORMAT parquet, {options})")
    return table


def by_polars(rng, path):
    types = [*COMMON_TYPES, schema.time("NANOS"), schema.timestamp("MILLIS", utc=True)]
    table = Generator(rng, types, maps=False).table(rng.choice(ROWS))
    settings = pick(
        rng,
        compression=["uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli"],
        statistics=[False, True],
        row_group_size=[100, None],
        data_page_size=[100, None],
    )
    polars.from_arrow(to_arrow(table)).write_parquet(path, **settings)
    return table


def by_fastparquet(rng, path):
    """It writes flat tables only, and pandas takes NaN for null."""
    generator, rows = Generator(rng), rng.choice(ROWS[1:])
    dtypes = {"Int8": schema.integer(8), "UInt64": schema.integer(64, False)}
    dtypes |= {"boolean": schema.BOOLEAN, "string": schema.STRING}
    table = schema.Table(
        *[(n, type_, generator.values(type_, rows)) for n, type_ in dtypes.items()]
    )
    frame = pandas.DataFrame({n: pandas.array(values, n) for n, _, values in table.columns})
    frame["string"] = frame["string"].astype(object)
    settings = pick(rng, compression=[None, "snappy", "zstd", "lz4"], row_group_offsets=[100, None])
    fastparquet.write(str(path), frame, object_encoding="utf8", **settings)
    return table


@pytest.mark.parametrize("seed", seeds(20))
@pytest.mark.parametrize("write", [by_pyarrow, by_duckdb, by_polars, by_fastparquet])
def test_every_format_matches_the_oracle(source, mount, write, seed):
    rng = random.Random(f"{write.__name__} {seed}")
    table = write(rng, source / "t.parquet")
    options = random_text_options(rng)
    mounted = mount(source, cache=rng.choice(["1M", "256M"]), **options)
    check_table(mounted / "t.parquet", table, rng, **options)
