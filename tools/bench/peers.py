"""The converters that we are timed beside. Each runs a query and writes CSV to standard output.

The two libraries time themselves, so that their interpreter's start does not count against them.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from timing import Command

CLICKHOUSE = """
const chdb = require('chdb');
chdb.query('SELECT 1');
const start = performance.now();
chdb.query(process.argv[1] + " INTO OUTFILE '/dev/stdout' APPEND FORMAT CSVWithNames");
console.error('seconds=' + (performance.now() - start) / 1000);
"""

POLARS = """
import sys, time, polars
start = time.perf_counter()
table = polars.scan_parquet(sys.argv[1])
if sys.argv[2] != "SELECT * FROM self":
    table = table.sql(sys.argv[2])
table.sink_csv(sys.stdout.buffer)
sys.stdout.flush()
print(f"seconds={time.perf_counter() - start}", file=sys.stderr)
"""


def sql_string(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def clickhouse(query: str, path: Path) -> Command:
    return ["node", "-e", CLICKHOUSE, query.format(f"file({sql_string(path)}, Parquet)")]


def polars(query: str, path: Path) -> Command:
    return [sys.executable, "-c", POLARS, path, query.format("self")]


def duckdb(query: str, path: Path) -> Command:
    return [
        "duckdb",
        "-c",
        f"COPY ({query.format(sql_string(path))}) TO '/dev/stdout' (FORMAT csv)",
    ]


# In a query, {} stands for the table.
PEERS: dict[str, Callable[[str, Path], Command]] = {
    "ClickHouse": clickhouse,
    "Polars": polars,
    "DuckDB": duckdb,
}


def refuses(message: str) -> bool:
    """Polars writes no nested data as CSV. Any other failure of a peer ends the run."""
    return "does not support nested data" in message or "cannot be written to CSV" in message
