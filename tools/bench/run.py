#!/usr/bin/env python3
"""Times parquetfs beside ClickHouse, Polars and DuckDB, on the tables of make_tables.py.

This Python must have Polars, `duckdb` must be on PATH, and Node.js must find the package chdb.
A ratio is the fastest other time over ours. Memory is the peak resident size.
"""

import argparse
import sys
from pathlib import Path

import report
from bench import Bench, NotWhole
from peers import PEERS
from scenarios import SCENARIOS, Scenario
from timing import CommandFailed

BUILT = Path(__file__).resolve().parents[2] / "build/parquetfs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds the tables")
    add("-t", "--tables", nargs="+", metavar="NAME", help="default: all in the folder")
    add("-s", "--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    add("-p", "--peers", nargs="*", choices=PEERS, default=list(PEERS), help="none: us alone")
    add("-n", "--runs", type=int, default=3, help="the best one counts (default: 3)")
    add("-o", dest="options", action="append", default=[], help="an option for parquetfs")
    add("--program", type=Path, default=BUILT)
    add("--markdown", type=Path, help="write the results there as tables")
    add("--chart", type=Path, help="write the first scenario there as SVG")
    return parser.parse_args()


def run_scenario(bench: Bench, scenario: Scenario, tables: list[Path]) -> report.Results:
    print(scenario.title)
    results = {}
    for table in tables:
        try:
            results[table.stem] = scenario.run(bench, table)
        except (CommandFailed, NotWhole) as failure:
            sys.exit(f"{table}: {failure}")
        print(report.line(table.stem, results[table.stem]), flush=True)
    if len(results) > 1 and (mean := report.mean_ratio(results)):
        print(f"  {'geometric mean':<33} {report.ratio_text(mean):>8}")
    return results


def main() -> None:
    arguments = parse_arguments()
    bench = Bench(arguments.program.resolve(), arguments.options, arguments.runs, arguments.peers)
    finished = {}
    for scenario in [SCENARIOS[name] for name in arguments.scenarios]:
        tables = sorted(arguments.folder.resolve().glob(scenario.tables))
        tables = [path for path in tables if not arguments.tables or path.stem in arguments.tables]
        if tables:
            finished[scenario.title] = run_scenario(bench, scenario, tables)
    if not finished:
        sys.exit(f"{arguments.folder} has no table for these scenarios; see make_tables.py")
    if arguments.markdown:
        arguments.markdown.write_text("\n".join(report.markdown(*it) for it in finished.items()))
    if arguments.chart:
        arguments.chart.write_text(report.chart(*next(iter(finished.items()))))


if __name__ == "__main__":
    main()
