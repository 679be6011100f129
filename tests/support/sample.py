"""Makes tools/sample, the made-up data that tools/try mounts and the manual's examples read.

cd tests && python3 -m support.sample ../tools/sample
"""

import json
import random
import sys
from pathlib import Path

from support import schema
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, required, struct
from support.writer import write

FIRST_OF_MARCH_2024 = 1_709_251_200
CITIES = {"Paris": "75001", "Berlin": "10115", "Zürich": "8001", "Oslo": "0150", "Boston": "02108"}
EXTRAS = {"toll": 4.5, "luggage": 2.0, "night": 3.25, "airport": 12.0}
NOTES = [None] * 12 + ["quiet, please", 'gate "B"', "東京 office", "=1+1"]


def trips(rng, rows=1000):
    def pick(choices):
        return [choices[int(rng.random() * len(choices))] for _ in range(rows)]

    def extras():
        return [{"name": n, "price": price} for n, price in EXTRAS.items() if rng.random() < 0.25]

    cities, riders = pick(list(CITIES)), [f"rider-{number:02}" for number in range(1, 41)]
    seconds = sorted(pick(range(FIRST_OF_MARCH_2024, FIRST_OF_MARCH_2024 + 31 * 86_400)))
    people = [{"name": n, "rating": r} for n, r in zip(pick(riders), pick([3, 4, 5, 5, None]))]
    return Table(
        ("id", required(INT64), range(1, rows + 1)),
        ("pickup", schema.timestamp("MILLIS", utc=True), [second * 1000 for second in seconds]),
        ("city", STRING, cities),
        ("postcode", STRING, [CITIES[city] for city in cities]),
        ("fare", schema.decimal(9, 2), [500 + c * c // 70 for c in pick(range(900))]),
        ("rider", struct(name=STRING, rating=INT32), people),
        ("items", list_of(struct(name=STRING, price=DOUBLE)), [extras() for _ in range(rows)]),
        ("note", STRING, pick(NOTES)),
    )


def write_partitions(folder):
    for year, units in [(2023, [120, 45]), (2024, [150, 60])]:
        table = Table(("product", STRING, ["tea", "coffee"]), ("units", INT32, units))
        write(folder / f"year={year}/part-0.parquet", table)


def write_delta_table(folder):
    """Version 1 removes a row of version 0, and changes another."""
    fields = [("item", "string"), ("count", "long")]
    fields = [{"name": n, "type": t, "nullable": True, "metadata": {}} for n, t in fields]
    metadata = {
        "id": "00000000-0000-4000-8000-000000000001",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": [],
        "configuration": {},
    }
    actions = [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]
    versions = [{"tea": 30, "coffee": 12, "cocoa": 7}, {"tea": 25, "coffee": 12}]
    (folder / "_delta_log").mkdir(parents=True, exist_ok=True)
    for version, stock in enumerate(versions):
        table = Table(("item", STRING, stock), ("count", INT64, stock.values()))
        path = write(folder / f"part-{version}.parquet", table)
        moment = (FIRST_OF_MARCH_2024 + version * 86_400) * 1000
        file = {"path": path.name, "dataChange": True}
        details = {"partitionValues": {}, "size": path.stat().st_size, "modificationTime": moment}
        commit = [{"commitInfo": {"timestamp": moment, "operation": "WRITE"}}, *actions]
        lines = [json.dumps(action) + "\n" for action in [*commit, {"add": file | details}]]
        (folder / f"_delta_log/{version:020}.json").write_text("".join(lines))
        actions = [{"remove": file}]


def write_sample(folder):
    options = {"codec": "GZIP", "dictionary": True, "group_rows": 500}
    write(folder / "trips.parquet", trips(random.Random(1)), **options)
    write_partitions(folder / "sales")
    write_delta_table(folder / "stock")


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]))
