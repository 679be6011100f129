"""lay_out_delta.py FOLDER writes a table with deltalake, and cases.json for it."""

import json
import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

folder = Path(sys.argv[1], "t")
write_deltalake(folder, pa.table({"id": [1, 2, 3], "k": ["a", "a", "b"]}), partition_by=["k"])
DeltaTable(folder).delete("id = 1")
# to_pyarrow_table() leaves threads behind that may abort the interpreter as it exits.
rows = QueryBuilder().register("t", DeltaTable(folder)).execute("SELECT * FROM t").read_all()
cases = {"t": pa.table(rows).to_pylist(), "t/k=a": "Delta"}
Path("cases.json").write_text(json.dumps(cases))
