"""Lake tables of a few kB that use most features between them. Each function fills a folder."""

import json

from support import delta, iceberg
from support.datasets import ids
from support.deletion_vectors import bitmap, vector
from support.schema import INT32, Table, list_of, struct

SECOND_ROW = vector(bitmap([1]))


def delta_commits(folder):
    lake = delta.DeltaTable(folder)
    fields = delta.field("id", "long"), delta.field("day", "date")
    lake.commit(
        delta.protocol("deletionVectors"),
        delta.metadata(*fields, partitions=["day"]),
        lake.write("a.pq", ids(1, 2, 3), day="2024-02-29"),
    )
    lake.commit(
        {"commitInfo": {"timestamp": 1709164800000, "operation": "DELETE"}},
        delta.remove("a.pq"),
        delta.add("a.pq", delta.inline_vector(SECOND_ROW, 1), day="2024-02-29"),
        lake.write("b.pq", ids(4, 5), lake.write_vector(SECOND_ROW, 1)[0], day=None),
    )


def delta_checkpoint(folder):
    lake = delta.DeltaTable(folder)
    widened = {"type": "array", "elementType": "decimal(12,1)"}
    inner = delta.struct_type(delta.field("x", widened, physicalName="p", id=2))
    schema = delta.metadata(delta.field("s", inner, physicalName="q", id=1), mapping="name")
    table = Table(("q", struct(p=list_of(INT32)), [{"p": [1, None]}]))
    actions = delta.protocol("columnMapping", "typeWidening"), schema, lake.write("a.pq", table)
    lake.write_actions(f"{0:020}.checkpoint.parquet", *actions)


def iceberg_deletes(folder):
    lake = iceberg.IcebergTable(folder, iceberg.field(1, "id", "long"))
    first, second = lake.write("a.pq", ids(1, 2, 3)), lake.write("b.pq", ids(4, 5))
    lake.commit(first, second).unlink()
    lake.commit(
        lake.position_deletes((first, 0)),
        lake.equality_deletes(ids(2), [1]),
        lake.deletion_vector(second, [1]),
    )


def iceberg_evolved(folder):
    pairs = {"type": "map", "key-id": 5, "key": "string", "value-id": 6, "value": "uuid"}
    lake = iceberg.IcebergTable(
        folder,
        iceberg.field(1, "id", "long"),
        iceberg.field(2, "day", "date"),
        iceberg.field(3, "price", "decimal(9, 2)", "14.20"),
        iceberg.field(4, "pairs", pairs),
    )
    mapping = [{"field-id": 1, "names": ["old"]}]
    lake.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    lake.add_spec((2, "identity", "int"))
    lake.commit(lake.write("a.pq", Table(("old", INT32, [1])), partition=(19782,)))
    (folder / "metadata/version-hint.text").write_text("1")


WRITERS = [delta_commits, delta_checkpoint, iceberg_deletes, iceberg_evolved]
