#!/usr/bin/env python3
"""Times the steps that reshape a table beside DuckDB, on make_tables.py's standard tables."""

import argparse
from pathlib import Path

import report
from bench import Bench, agreeing
from run import BUILT
from scenarios import read_table


def counting(table: str, keys: str) -> tuple[str, str]:
    query = f"SELECT {keys}, count(*) AS count FROM {{}} GROUP BY ALL ORDER BY count DESC, {keys}"
    return f"{table}.parquet/count/{keys}", query


def top_ten(table: str, key: str) -> tuple[str, str]:
    query = f"FROM {{}} ORDER BY {key} DESC LIMIT 10"
    return f"{table}.parquet/sort/-{key}/rows/1-10", query


def unnesting(column: str) -> tuple[str, str]:
    elements = f"CASE WHEN len({column}) > 0 THEN {column} ELSE [NULL] END"
    query = f"SELECT id, user.*, unnest({elements}, recursive := true) FROM {{}}"
    return f"events.parquet/select/id,user,{column}/each/{column}", query


# Each path, and the query that gives the same rows.
PATHS = dict(
    [
        unnesting("items"),
        unnesting("tags"),
        counting("orders", "mode,status"),
        counting("trips", "from_zone,to_zone"),
        counting("logs", "host"),
        counting("orders", "part_key"),
        counting("orders", "order_key"),
        counting("logs", "request"),
        top_ten("orders", "price"),
        top_ten("trips", "total"),
        top_ten("logs", "bytes"),
        top_ten("sensors", "d0"),
        *[
            (f"{name}.parquet/summary", "FROM (SUMMARIZE FROM {})")
            for name in ("orders", "trips", "logs")
        ],
    ]
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-k", "--holding", default="", help="only the paths that hold this text")
    parser.add_argument("-n", "--runs", type=int, default=3, help="the best one counts")
    parser.add_argument("--program", type=Path, default=BUILT)
    arguments = parser.parse_args()
    bench = Bench(arguments.program.resolve(), ["noindex"], arguments.runs, ["DuckDB"])
    for path in [path for path in PATHS if arguments.holding in path]:
        name, _, steps = path.partition("/")
        table = arguments.folder.resolve() / name
        theirs = bench.peers(PATHS[path], table)
        mounted = bench.through_mount(table, lambda root: read_table(root / steps))  # noqa: B023
        print(path)
        print(report.line("cat", agreeing(bench.cat(table / steps), theirs)))
        print(report.line("mount", agreeing(mounted, theirs)), flush=True)


if __name__ == "__main__":
    main()
