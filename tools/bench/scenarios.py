"""What is timed. A scenario takes a table and compares us with whatever its target names."""

import os
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench import WHOLE, Bench, Comparison, NotWhole, agreeing
from timing import BYTES, GREP, Sample, count_lines, grep, time_piped

READERS = 32
READ_SIZE = 4096
ORDER_KEY = 400_000


def read_table(root: Path) -> int:
    return count_lines(root / "table.csv")


def read_head(root: Path) -> int:
    return time_piped(["head", "-n", "11", root / "table.csv"]).count


def size_of(root: Path) -> int:
    return (root / "table.csv").stat().st_size


def grep_table(root: Path) -> int:
    grep(root / "table.csv")
    return size_of(root)


def stat_and_grep(root: Path) -> int:
    size_of(root)
    return grep_table(root)


def whole(read: Callable[[Path], int], bench: Bench, table: Path) -> Comparison:
    return bench.against_conversion(table, bench.through_mount(table, read))


def stored(bench: Bench, table: Path) -> Comparison:
    return bench.against_conversion(table, bench.through_mount(table, grep_table, indexed=True))


def again(bench: Bench, table: Path) -> Comparison:
    ours = bench.through_mount(table, grep_table, prepare=grep_table)
    return bench.against_conversion(table, ours)


def cat(bench: Bench, table: Path) -> Comparison:
    ours = replace(bench.cat(table, GREP), count=bench.text_size(table))
    return bench.against_conversion(table, ours)


def head(bench: Bench, table: Path) -> Comparison:
    others = bench.peers(WHOLE + " LIMIT 10", table, ["DuckDB"])
    return Comparison(bench.through_mount(table, read_head), others)


def against_head(read: Callable[[Path], int], bench: Bench, table: Path) -> Comparison:
    ours = bench.through_mount(table, read, indexed=True)
    return Comparison(ours, {"our head": bench.through_mount(table, read_head)})


def read_tail(root: Path) -> int:
    return time_piped(["tail", root / "table.csv"]).count


def read_somewhere(root: Path) -> int:
    offset = random.Random(1).randrange((root / "table.csv").stat().st_size - READ_SIZE)
    where = [f"skip={offset}", "iflag=skip_bytes", f"bs={READ_SIZE}", "count=1"]
    return time_piped(["dd", f"if={root / 'table.csv'}", *where]).count


def query(view: str, sql: str, bench: Bench, table: Path) -> Comparison:
    ours = bench.through_mount(table, lambda root: count_lines(root / view))
    return agreeing(ours, bench.peers(sql, table))


def column(bench: Bench, table: Path) -> Comparison:
    """The middle one of the columns that are not nested."""
    row = bench.first_row(table)
    names = [name for name, value in row.items() if not isinstance(value, list | dict)]
    name = names[len(names) // 2]
    return query(f"columns/{name}.csv", f'SELECT "{name}" FROM {{}}', bench, table)


def read_in_slices(root: Path) -> int:
    path = root / "table.csv"
    size = path.stat().st_size
    share = size // READERS + 1
    dd = ["dd", f"if={path}", f"of={os.devnull}", "bs=128K", "iflag=skip_bytes,count_bytes"]
    slices = [[*dd, "status=none", f"skip={i * share}", f"count={share}"] for i in range(READERS)]
    processes = [subprocess.Popen(command) for command in slices]
    if {process.wait() for process in processes} != {0}:
        raise NotWhole("a reader failed")
    return size


def readers(bench: Bench, table: Path) -> Comparison:
    return Comparison(bench.through_mount(table, read_in_slices))


def per_byte(extension: str, bench: Bench, table: Path) -> Comparison:
    ours = bench.cat(table / f"table.{extension}", BYTES)
    if not (orders := table.with_name("orders.parquet")).exists():
        return Comparison(ours)
    usual = bench.cat(orders, BYTES)
    scaled = replace(usual, seconds=usual.seconds * ours.count / usual.count)
    return Comparison(ours, {"as many bytes of orders as CSV": scaled})


def find_key(bench: Bench, table: Path) -> Sample:
    view = f"where/order_key={ORDER_KEY}/table.csv"
    return bench.through_mount(table, lambda root: count_lines(root / view))


def key_against_grep(bench: Bench, table: Path) -> Comparison:
    def search(root: Path) -> int:
        return time_piped(["grep", "-E", f"^(order_key|{ORDER_KEY}),", root / "table.csv"]).count

    return agreeing(find_key(bench, table), {"grep": bench.through_mount(table, search)})


def key_against_duckdb(bench: Bench, table: Path) -> Comparison:
    others = bench.peers(f"{WHOLE} WHERE order_key = {ORDER_KEY}", table, ["DuckDB"])
    return agreeing(find_key(bench, table), others)


def grep_small_files(bench: Bench, folder: Path) -> Comparison:
    def search(root: Path) -> int:
        header = 1
        return header + time_piped(["grep", "-r", ",TRUCK,", root]).count

    others = bench.peers(f"{WHOLE} WHERE mode = 'TRUCK'", folder / "*.parquet", ["DuckDB"])
    return agreeing(bench.through_mount(folder, search), others)


@dataclass(frozen=True)
class Scenario:
    title: str
    run: Callable[[Bench, Path], Comparison]
    tables: str = "*.parquet"  # the names that it applies to


SCENARIOS = {
    "first": Scenario("First `grep -c`: fresh mount, no index", partial(whole, grep_table)),
    "stat": Scenario("`stat`, then `grep -c`", partial(whole, stat_and_grep)),
    "stored": Scenario("Fresh mount with a stored index", stored),
    "again": Scenario("`grep -c` again", again),
    "cat": Scenario("`parquetfs cat` into `grep -c`", cat),
    "sizing": Scenario("`stat` alone, beside a whole conversion", partial(whole, size_of)),
    "head": Scenario("`head` of a table that was never sized", head),
    "tail": Scenario("`tail`, with a stored index", partial(against_head, read_tail)),
    "random": Scenario(
        "4 kB somewhere, with a stored index", partial(against_head, read_somewhere)
    ),
    "column": Scenario("One column, first read", column),
    "readers": Scenario(f"{READERS} readers at once", readers),
    "csv": Scenario("`parquetfs cat` as CSV, per byte", partial(per_byte, "csv")),
    "tsv": Scenario("`parquetfs cat` as TSV, per byte", partial(per_byte, "tsv")),
    "jsonl": Scenario("`parquetfs cat` as JSON Lines, per byte", partial(per_byte, "jsonl")),
    "key-grep": Scenario(
        "`where` on a sorted key, beside grep", key_against_grep, "orders.parquet"
    ),
    "key": Scenario("`where` on a sorted key", key_against_duckdb, "orders.parquet"),
    "filter": Scenario(
        "`where` that can skip nothing",
        partial(query, "where/price>=90000/table.csv", f"{WHOLE} WHERE price >= 90000"),
        "orders.parquet",
    ),
    "select": Scenario(
        "`select` of three columns",
        partial(
            query,
            "select/order_key,price,shipped/table.csv",
            "SELECT order_key, price, shipped FROM {}",
        ),
        "orders.parquet",
    ),
    "small": Scenario("`grep -r` over 5,000 small files", grep_small_files, "small-files"),
}
