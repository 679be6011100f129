#!/usr/bin/env python3
"""Writes the benchmark's tables. Needs NumPy, pyarrow, DuckDB and Polars; one table needs Spark."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq

from columns import Columns, Maker

Writer = Callable[[pa.Table, Path], None]

SMALL_FILES = 5000
SPARK_JOB = """
import sys, pyspark.sql
spark = pyspark.sql.SparkSession.builder.getOrCreate()
spark.read.parquet(sys.argv[1]).coalesce(1).write.parquet(sys.argv[2])
"""


def by_pyarrow(codec: str = "snappy", group: int = 250_000, **options: object) -> Writer:
    def write(table: pa.Table, path: Path) -> None:
        pq.write_table(table, path, compression=codec, row_group_size=group, **options)

    return write


def with_defaults(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path)


def by_duckdb(table: pa.Table, path: Path) -> None:
    duckdb.from_arrow(table).write_parquet(str(path))


def by_polars(table: pa.Table, path: Path) -> None:
    polars.DataFrame(table).write_parquet(path)


def by_spark(table: pa.Table, path: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pq.write_table(table, folder / "in.parquet")
        (folder / "job.py").write_text(SPARK_JOB)
        local = ["--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.ui.enabled=false"]
        command = ["spark-submit", *local, "job.py", "in.parquet", "out"]
        subprocess.run(command, cwd=folder, check=True)
        shutil.move(next(folder.glob("out/*.parquet")), path)


def with_delta_encodings(table: pa.Table, path: Path) -> None:
    encodings = {
        field.name: "DELTA_BYTE_ARRAY" if field.type == pa.string() else "DELTA_BINARY_PACKED"
        for field in table.schema
    }
    options = {"use_dictionary": False, "store_decimal_as_integer": True}
    pq.write_table(table, path, column_encoding=encodings, data_page_version="2.0", **options)


def as_one_row_group(table: pa.Table, path: Path) -> None:
    by_pyarrow(group=len(table))(table, path)


def with_large_pages(table: pa.Table, path: Path) -> None:
    rows = len(table)
    by_pyarrow("zstd", rows, use_dictionary=False, max_rows_per_page=rows)(table, path)


def as_small_files(table: pa.Table, path: Path) -> None:
    folder, rows = path.with_suffix(""), max(len(table) // SMALL_FILES, 1)
    folder.mkdir(exist_ok=True)
    for number in range(SMALL_FILES):
        pq.write_table(table.slice(number * rows, rows), folder / f"part-{number}.parquet")


# Contents, rows at scale 1, writer.
Recipe = tuple[Callable[[Maker], Columns], int, Writer]

STANDARD: dict[str, Recipe] = {
    "orders": (Maker.orders, 4_000_000, by_pyarrow("snappy", 122_880)),
    "trips": (Maker.trips, 3_000_000, by_pyarrow("zstd", 1_048_576)),
    "logs": (Maker.logs, 1_500_000, by_pyarrow("zstd")),
    "sensors": (Maker.sensors, 1_500_000, by_pyarrow("snappy", 500_000)),
    "events": (Maker.events, 1_500_000, by_pyarrow()),
    "wide": (Maker.wide, 50_000, by_pyarrow("gzip", 50_000)),
    "small-files": (Maker.orders, 100 * SMALL_FILES, as_small_files),
}

VARIED: dict[str, Recipe] = {
    "by-duckdb": (Maker.orders, 1_200_000, by_duckdb),
    "by-polars": (Maker.trips, 1_600_000, by_polars),
    "by-spark": (Maker.logs, 700_000, by_spark),
    "no-dictionary": (Maker.trips, 1_600_000, by_pyarrow(use_dictionary=False)),
    "delta": (Maker.orders, 1_200_000, with_delta_encodings),
    "one-group": (Maker.orders, 1_200_000, as_one_row_group),
    "tiny-groups": (Maker.orders, 1_200_000, by_pyarrow(group=300)),
    "int96": (Maker.trips, 1_600_000, by_pyarrow(use_deprecated_int96_timestamps=True)),
    "mostly-null": (Maker.sparse, 1_600_000, by_pyarrow()),
    "long-text": (Maker.long_text, 30_000, by_pyarrow("zstd", 10_000)),
    "non-ascii": (Maker.non_ascii, 550_000, by_pyarrow()),
    "quoted": (Maker.quoted, 750_000, by_pyarrow()),
    "decimal128": (Maker.decimals, 800_000, by_pyarrow()),
    "large-pages": (Maker.wide, 131_072, with_large_pages),
    "many-numbers": (Maker.many_numbers, 150_000, with_defaults),
    "many-columns": (Maker.many_columns, 3_000, with_defaults),
    "embeddings": (Maker.embeddings, 25_000, with_defaults),
    "prose-snappy": (Maker.prose, 40_000, with_defaults),
    "prose-zstd": (Maker.prose, 40_000, by_pyarrow("zstd", 1_048_576)),
    "prose-polars": (Maker.prose, 40_000, by_polars),
}


def main() -> None:
    recipes, sets = STANDARD | VARIED, {"standard": list(STANDARD), "varied": list(VARIED)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="+", choices=[*sets, *recipes], help="tables, or sets")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in [name for choice in arguments.tables for name in sets.get(choice, [choice])]:
        contents, rows, write = recipes[name]
        maker = Maker(int(rows * arguments.scale), arguments.seed)
        write(pa.table(contents(maker)), arguments.folder / f"{name}.parquet")
        print(name, flush=True)


if __name__ == "__main__":
    main()
