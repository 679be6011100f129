"""write_delta.py FOLDER SEED... writes a random history per seed with deltalake."""

import pyarrow as pa
from deltalake import DeltaTable, Schema, write_deltalake
from model import main


class Writer:
    def __init__(self, folder, schema, rng):
        self.folder, self.rng, self.seen = folder, rng, 0
        self.partitions = rng.choice([None, ["key"], ["key"]])
        self.table = DeltaTable.create(folder, schema, partition_by=self.partitions)

    def append(self, rows):
        write_deltalake(self.table, rows, mode="append")

    def delete(self, low, high):
        self.table.delete(f"id >= {low} AND id <= {high}")

    def update(self, low, high, tag, _):
        self.table.update(new_values={"tag": tag}, predicate=f"id >= {low} AND id <= {high}")

    def rename(self, _old, _new, rows):
        """deltalake writes no column mapping, so a new name means new files."""
        options = {"schema_mode": "overwrite", "partition_by": self.partitions}
        write_deltalake(self.table, rows, mode="overwrite", **options)

    def add_column(self, field):
        self.table.alter.add_columns(Schema.from_arrow(pa.schema([field])).fields)

    def maintain(self):
        self.table.create_checkpoint()
        if self.rng.random() < 0.5:
            self.table.optimize.compact()

    def new_versions(self):
        first, self.seen = self.seen + 1, self.table.version()
        return [{"name": version} for version in range(first, self.seen + 1)]


main(Writer)
