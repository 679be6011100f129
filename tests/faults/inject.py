"""inject.py PROGRAM makes a table of each kind, and has PROGRAM read views of them under faults."""

import json
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from support import schema, small_lakes
from support import value_encodings as encode
from support.convention_cases import CASES
from support.schema import Table, annotated
from support.tables import SMALL
from support.writer import write

SAMPLE = Path(__file__).resolve().parents[2] / "tools/sample"
CODECS = ["BROTLI", "ZSTD"]  # those that allocate, besides GZIP
CONVENTIONS = ["months", "labels", "nested in Spark", "timedelta of seconds", "other extension"]
VIEWS = [
    "plain.parquet/table.csv",
    "plain.parquet/columns/city.txt",
    "plain.parquet/schema.txt",
    "plain.parquet/metadata.json",
    "plain.parquet/sheets/plain.xlsx",
    "paged.parquet/table.jsonl",
    "paged.parquet/where/id>=2/where/city~^O/select/tags[0],rider.name/rows/-1/table.csv",
    "prefixes.parquet/table.csv",
    "documents.parquet/table.csv",
    *[f"{name}.parquet/metadata.json" for name in CONVENTIONS],
    "DuckDB's variant.parquet/table.csv",
    *[f"{codec}.parquet/table.csv" for codec in CODECS],
    "sales/_all/table.csv",
    "sales/_all/where/year=2024/table.csv",
    "paged.parquet/where/tags[]~^\\w/or/id={1,3}/or/id>$._row/select/-rider.*,_file/table.csv",
    "paged.parquet/each/tags/sort/-fare,rider/where/id>0/select/_index,tags/table.csv",
    "paged.parquet/sort/-id/rows/1/each/tags/table.jsonl",
    "paged.parquet/count/city,tags/table.csv",
    "paged.parquet/where/id<3/sample/1/files/city/1",
    "sales/_all/summary/table.csv",
    *[f"{lake.__name__}/_all/table.csv" for lake in small_lakes.WRITERS],
    "delta_commits/_versions/history.csv",
    "iceberg_deletes/_versions/history.csv",
]


def write_documents(path):
    variant = schema.struct(metadata=schema.BINARY, value=schema.BINARY)
    table = Table(
        ("shape", schema.BINARY, [struct.pack("<BI2d", 1, 1, 1.5, 2)]),
        ("bson", annotated(schema.BINARY, converted_type="BSON"), [b"\x09\0\0\0\x08k\0\x01\0"]),
        (
            "variant",
            annotated(variant, logicalType={"VARIANT": {}}),
            [{"metadata": b"\1\0\0", "value": b"\x0c\x07"}],
        ),
    )
    shape = {"crs": "a name too long for a small buffer", "bbox": [1.5, 2], "encoding": "WKB"}
    write(path, table, metadata={"geo": json.dumps({"columns": {"shape": shape}})})


def write_tables(folder):
    write(folder / "plain.parquet", SMALL)
    options = {"dictionary": True, "codec": "GZIP", "page_index": True}
    write(folder / "paged.parquet", SMALL, page_rows=1, group_rows=2, **options)
    words = [b"axis", b"axle"]
    edit = encode.encoded_as("DELTA_BYTE_ARRAY", encode.delta_prefixes(words))
    table = Table(("a", schema.STRING, words))
    write(folder / "prefixes.parquet", table, version=2, edit_page=edit)
    for codec in CODECS:
        table = Table(("a", schema.INT32, range(20)))
        write(folder / f"{codec}.parquet", table, codec=codec, edit_page=encode.stored_as(codec))
    for name, case in CASES.items():
        write(folder / f"{name}.parquet", case.table, **case.settings)
    write_documents(folder / "documents.parquet")
    shutil.copytree(SAMPLE / "sales", folder / "sales")
    for write_lake in small_lakes.WRITERS:
        write_lake(folder / write_lake.__name__)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder)
        runs = [[folder / view] for view in VIEWS] + [[folder / VIEWS[0], folder / "index"]]
        failed = [run for run in runs if subprocess.call([sys.argv[1], *run]) != 0]
    sys.exit(f"failed: {failed}" if failed else 0)


if __name__ == "__main__":
    main()
