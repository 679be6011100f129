#!/usr/bin/env python3
"""Times first reads of the folders and Delta tables of make_datasets.py, through fresh mounts.

This Python must have deltalake, and `duckdb` must be on PATH.
"""

import argparse
import resource
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import report
from bench import WHOLE, Bench, Comparison, NotWhole, agreeing
from run import BUILT
from scenarios import read_head, read_table
from timing import Sample, time_piped

DESCRIPTORS = 256

OPEN_WITH_DELTALAKE = """
import sys, time, deltalake
start = time.perf_counter()
files = deltalake.DeltaTable(sys.argv[1]).file_uris()
print(f"seconds={time.perf_counter() - start}", file=sys.stderr)
print(*files, sep="\\n")
"""


def read_all(bench: Bench, folder: Path) -> Sample:
    return bench.through_mount(folder, lambda root: read_table(root / "_all"))


def against_one_file(bench: Bench, folder: Path) -> Comparison:
    ours = read_all(bench, folder)
    single = bench.through_mount(folder.with_name("orders.parquet"), read_table)
    if ours.count != bench.rows(folder / "_all") + 1:
        raise NotWhole(f"{ours.count} lines")
    return Comparison(ours, {"orders as one file": single})


def against_duckdb(bench: Bench, folder: Path) -> Comparison:
    others = bench.peers(WHOLE, folder / "*/*.parquet", ["DuckDB"])
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, limits[1]))
    ours = read_all(bench, folder)
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    return agreeing(ours, others)


def against_deltalake(bench: Bench, folder: Path) -> Comparison:
    """We show the first rows; deltalake only lists the files."""
    theirs = bench.best(lambda: time_piped([sys.executable, "-c", OPEN_WITH_DELTALAKE, folder]))
    ours = bench.through_mount(folder, lambda root: read_head(root / "_all"))
    files = bench.cat(folder / "_all/where/_row=1/select/_file/table.txt").count
    return agreeing(replace(ours, count=files), {"deltalake": theirs})


SCENARIOS: dict[str, Callable[[Bench, Path], Comparison]] = {
    "split": against_one_file,
    "deletes": against_one_file,
    "partitioned": against_duckdb,
    "commits": against_deltalake,
    "checkpointed": against_deltalake,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-t", "--tables", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("-n", "--runs", type=int, default=3, help="the best one counts")
    parser.add_argument("--program", type=Path, default=BUILT)
    arguments = parser.parse_args()
    bench = Bench(arguments.program.resolve(), [], arguments.runs, ["DuckDB"])
    for name in arguments.tables:
        comparison = SCENARIOS[name](bench, arguments.folder.resolve() / name)
        print(report.line(name, comparison), flush=True)


if __name__ == "__main__":
    main()
