"""write_iceberg.py FOLDER SEED... writes a random history per seed with pyiceberg."""

from pathlib import Path

import pyarrow as pa
from model import main
from pyiceberg.catalog.sql import SqlCatalog


class Writer:
    def __init__(self, folder, schema, rng):
        self.seen = 0
        properties = {
            "format-version": rng.choice("12"),
            "write.avro.compression-codec": rng.choice(["gzip", "zstd"]),
            "commit.manifest-merge.enabled": rng.choice(["true", "false"]),
            "commit.manifest.min-count-to-merge": "2",
        }
        catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{folder}")
        catalog.create_namespace("db")
        self.table = catalog.create_table("db.t", schema, properties=properties)
        self.folder = Path(self.table.location().removeprefix("file://"))

    def append(self, rows):
        self.table.append(rows)

    def delete(self, low, high):
        self.table.delete(f"id >= {low} AND id <= {high}")

    def update(self, low, high, _tag, rows):
        self.table.overwrite(rows, f"id >= {low} AND id <= {high}")

    def rename(self, old, new, _):
        self.table.update_schema().rename_column(old, new).commit()

    def add_column(self, field):
        self.table.update_schema().union_by_name(pa.schema([field])).commit()

    def maintain(self):
        """Turns partitioning on or off, which leaves the old files under their own spec."""
        with self.table.update_spec() as spec:
            if any(
                field.source_id == 3 and field.name == "key" for field in self.table.spec().fields
            ):
                spec.remove_field("key")
            else:
                spec.add_identity("key")

    def ids_in(self, snapshot):
        return self.table.scan(selected_fields=("id",), snapshot_id=snapshot).to_arrow()["id"]

    def new_versions(self):
        """A step may take several snapshots. Only pyiceberg knows which rows those halfway keep."""
        names = [snapshot.snapshot_id for snapshot in self.table.snapshots()[self.seen :]]
        self.seen += len(names)
        halfway = [{"name": name, "kept": self.ids_in(name).to_pylist()} for name in names[:-1]]
        whole = [*names[-1:], Path(self.table.metadata_location).name]
        return halfway + [{"name": name} for name in whole]


main(Writer)
