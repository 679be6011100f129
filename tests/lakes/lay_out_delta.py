"""lay_out_delta.py FOLDER writes a table with deltalake, and cases.json for it."""

import json
import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

folder = Path(sys.argv[1], "t")
write_deltalake(folder, pa.table({"id": [1, 2, 3], "k": ["a", "a", "b"]}), partition_by=["k"])
DeltaTable(folder).delete("id = 1")
cases = {"t": DeltaTable(folder).to_pyarrow_table().to_pylist(), "t/k=a": "Delta"}
Path("cases.json").write_text(json.dumps(cases))
