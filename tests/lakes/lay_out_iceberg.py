"""lay_out_iceberg.py FOLDER writes tables with pyiceberg, and cases.json for them."""

import json
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog

source = Path(sys.argv[1])
catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{source}")
catalog.create_namespace("db")


def ids(*values):
    return pa.table({"id": pa.array(values, pa.int64())})


def create(name, commits=1, **places):
    properties = {f"write.{kind}.path": f"file://{source}/{to}" for kind, to in places.items()}
    table = catalog.create_table(
        f"db.{name}", ids().schema, location=f"file://{source}/{name}", properties=properties
    )
    for number in range(commits):
        table.append(ids(number, 10 * commits))
    return table


create("again", commits=3)
catalog.drop_table("db.again")
time.sleep(0.002)  # times are in milliseconds
create("again")

(source / "raw").mkdir()
pq.write_table(ids(5, 6), source / "raw/a.parquet")
create("adopting").add_files([f"file://{source}/raw/a.parquet"])
create("outlying", data="data").delete("id = 0")

create("beside", metadata="beside/meta").delete("id = 0")
create("away", metadata="catalog").delete("id = 0")
changed = create("changed")
with changed.transaction() as change:
    change.set_properties({"write.metadata.path": f"file://{source}/changed/meta"})
changed.delete("id = 0")

cases = {
    name: catalog.load_table(f"db.{name}").scan().to_arrow().to_pylist()
    for name in ["again", "adopting", "outlying"]
}
cases |= dict.fromkeys(
    ["again/data", "data", "beside", "beside/data", "away", "changed"], "Iceberg"
)
Path("cases.json").write_text(json.dumps(cases))
