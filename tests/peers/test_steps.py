"""Steps over files from other writers, whose statistics, indexes and Bloom filters are real."""

import math
import random

import duckdb
import fastparquet
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from support import schema
from support.arrow import to_arrow
from support.checks import seeds
from support.generate import ARROW_TYPES, COMMON_TYPES, Generator
from support.steps import Steps, check_chains, check_matches, numbered


def by_pyarrow(table, path, rng):
    arrow = to_arrow(table)
    flat = [name for name, type_, _ in table.columns if type_.physical not in (None, "BOOLEAN")]
    pq.write_table(
        arrow,
        path,
        row_group_size=rng.choice([10, 100]),
        data_page_size=20,
        write_batch_size=5,
        use_dictionary=rng.random() < 0.5,
        dictionary_pagesize_limit=rng.choice([100, 10**6]),
        store_decimal_as_integer=rng.random() < 0.5,
        write_page_index=True,
        bloom_filter_options={name: {"ndv": 100} for name in flat},
    )


def by_duckdb(table, path, rng):
    with duckdb.connect() as database:
        database.register("source", to_arrow(table))
        options = f"dictionary_size_limit 1000, parquet_version {rng.choice(['V1', 'V2'])}"
        database.execute(f"COPY source TO '{path}' (FORMAT parquet, {options})")


def by_polars(table, path, rng):
    frame = polars.from_arrow(to_arrow(table))
    frame.write_parquet(path, row_group_size=rng.choice([10, 100]), data_page_size=50)


class OneZero(Generator):
    """A dictionary of DuckDB's has one entry for both zeros, which changes the other."""

    def float(self, code):
        return super().float(code) + 0.0


WRITERS = {
    by_pyarrow: lambda rng: Generator(rng, ARROW_TYPES),
    by_duckdb: lambda rng: OneZero(rng, [*COMMON_TYPES, schema.time(), schema.UUID]),
    by_polars: lambda rng: Generator(rng, [*COMMON_TYPES, schema.time("NANOS")], maps=False),
}


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.parametrize("write", WRITERS)
def test_random_chains(source, parquetfs, write, seed):
    rng = random.Random(f"{write.__name__} {seed}")
    generator = WRITERS[write](rng)
    steps = Steps(generator)
    table = steps.sort_by_a_column(generator.table(150))
    write(table, source / "t.parquet", rng)
    check_chains(parquetfs, source / "t.parquet", table, steps, count=40)


def test_bounds_that_polars_gets_wrong(source, parquetfs):
    rows, inner = 200, schema.struct(u=schema.integer(32, False), d=schema.decimal(38, 0))
    floats, records = [1.0] * rows, [{"u": 1, "d": 1}] * rows
    floats[100:102], records[100] = [9.0, math.nan], {"u": 2**31, "d": -5}
    records[101:] = [{"u": 2, "d": 7}] * (rows - 101)
    frame = polars.from_arrow(
        to_arrow(numbered(("f", schema.DOUBLE, floats), ("s", inner, records)))
    )
    frame.write_parquet(source / "t.parquet", data_page_size=50)
    check_matches(parquetfs, source / "t.parquet", {"f>8": [100], "s.u>9": [100], "s.d<0": [100]})


def test_categories_in_an_order_of_their_own(source, parquetfs):
    labels, numbers = ["medium", "low", "top"], [5, 1, 9]
    frame = pandas.DataFrame({"id": range(3)})
    frame["label"] = pandas.Categorical(labels, pandas.Index(labels, object), ordered=True)
    frame["number"] = pandas.Categorical(numbers, numbers, ordered=True)
    fastparquet.write(str(source / "fast.parquet"), frame, stats=True)
    frame.to_parquet(source / "arrow.parquet")
    columns = {"id": range(3), "label": polars.Series(labels, dtype=polars.Enum(labels))}
    polars.DataFrame(columns | {"number": numbers}).write_parquet(source / "polars.parquet")
    for path in source.iterdir():
        check_matches(parquetfs, path, {"label=low": [1], "number=1": [1]})
