"""Writes Iceberg tables an entry at a time, so that tests can make any snapshot, sound or not."""

import itertools
import json

from support import avro
from support.deletion_vectors import bitmap, framed, vector
from support.schema import INT64, STRING, Table, annotated
from support.writer import write

LOCATION = "s3://bucket/warehouse/table"
EXISTING, ADDED, DELETED = range(3)
LONG, TEXT, BYTES = (["null", name] for name in ["long", "string", "bytes"])
MANIFEST_FILE = avro.record(
    "manifest_file",
    manifest_path="string",
    manifest_length="long",
    partition_spec_id="int",
    sequence_number="long",
    added_files_count="int",
    existing_files_count="int",
    key_metadata=BYTES,
)


def with_id(number, type_):
    return annotated(type_, field_id=number)


def field(number, name, type_, default=None):
    return {"id": number, "name": name, "type": type_, "initial-default": default}


def struct_type(*fields):
    return {"type": "struct", "fields": fields}


def entry_schema(partition_types):
    partition = avro.record("r102", **{f"p{i}": ["null", t] for i, t in enumerate(partition_types)})
    data_file = avro.record(
        "r2",
        content="int",
        file_path="string",
        file_format="string",
        partition=partition,
        record_count=LONG,
        key_metadata=BYTES,
        equality_ids=["null", {"type": "array", "items": "int"}],
        referenced_data_file=TEXT,
        content_offset=LONG,
        content_size_in_bytes=LONG,
    )
    return avro.record("entry", status="int", sequence_number=LONG, data_file=data_file)


class IcebergTable:
    """Entries are flat dicts, with `partition` a tuple."""

    def __init__(self, folder, *fields, codec="null", location=LOCATION):
        self.folder, self.all, self.codec = folder, folder / "_all", codec
        self.location = location
        self.numbers, self.versions = itertools.count(1), itertools.count(1)
        self.manifests, self.partition_types = [], [[]]
        self.metadata = {
            "format-version": 3,
            "location": location,
            "schemas": [],
            "partition-specs": [{"spec-id": 0, "fields": []}],
            "snapshots": [],
        }
        (folder / "metadata").mkdir(parents=True)
        self.set_schema(*fields)

    def set_schema(self, *fields):
        number = self.metadata["current-schema-id"] = len(self.metadata["schemas"])
        self.metadata["schemas"].append(struct_type(*fields) | {"schema-id": number})

    def add_spec(self, *fields):
        """Each field is (source id, transform, Avro type). Later commits use the new spec."""
        listed = [{"source-id": source, "transform": how} for source, how, _ in fields]
        number = len(self.partition_types)
        self.metadata["partition-specs"].append({"spec-id": number, "fields": listed})
        self.partition_types.append([type_ for _, _, type_ in fields])

    def write(self, name, table, **entry):
        write(self.folder / name, table)
        return {
            "content": 0,
            "file_path": f"{self.location}/{name}",
            "file_format": "PARQUET",
        } | entry

    def position_deletes(self, *pairs, **entry):
        """Each pair is a data file's entry and a position."""
        paths, positions = zip(*[(data["file_path"], at) for data, at in pairs])
        table = Table(("file_path", STRING, paths), ("pos", INT64, positions))
        return self.write(f"deletes-{next(self.numbers)}.parquet", table, content=1, **entry)

    def equality_deletes(self, table, ids, **entry):
        name = f"deletes-{next(self.numbers)}.parquet"
        return self.write(name, table, content=2, equality_ids=ids, **entry)

    def deletion_vector(self, data, positions):
        name, blob = f"deletes-{next(self.numbers)}.puffin", framed(vector(bitmap(positions)))
        (self.folder / name).write_bytes(b"PFA1" + blob)
        return data | {
            "content": 1,
            "file_path": f"{self.location}/{name}",
            "file_format": "puffin",
            "referenced_data_file": data["file_path"],
            "content_offset": 4,
            "content_size_in_bytes": len(blob),
            "record_count": len(positions),
        }

    def write_avro(self, name, schema, records):
        (self.folder / "metadata" / name).write_bytes(avro.container(schema, records, self.codec))
        return f"{self.location}/metadata/{name}"

    def commit(self, *entries, **listed):
        """Adds manifest-N.avro and makes snapshot N current. `listed` edits the list's record."""
        number, records = len(self.metadata["snapshots"]) + 1, []
        for entry in entries:
            partition = {f"p{i}": value for i, value in enumerate(entry.get("partition", ()))}
            records.append(
                {"status": ADDED, **entry, "data_file": entry | {"partition": partition}}
            )
        schema = entry_schema(self.partition_types[-1])
        manifest = {
            "manifest_path": self.write_avro(f"manifest-{number}.avro", schema, records),
            "manifest_length": (self.folder / f"metadata/manifest-{number}.avro").stat().st_size,
            "partition_spec_id": len(self.partition_types) - 1,
            "sequence_number": number,
            "added_files_count": sum(record["status"] == ADDED for record in records),
            "existing_files_count": sum(record["status"] == EXISTING for record in records),
        }
        self.manifests.append(manifest | listed)
        snapshot = {
            "snapshot-id": number,
            "timestamp-ms": 1500 * number,
            "schema-id": self.metadata["current-schema-id"],
            "summary": {"operation": "append", "total-data-files": str(len(entries))},
            "manifest-list": self.write_avro(f"list-{number}.avro", MANIFEST_FILE, self.manifests),
        }
        self.metadata["snapshots"].append(snapshot)
        self.metadata["current-snapshot-id"] = number
        return self.save()

    def save(self, name=None, **changes):
        """Writes the next metadata file, and returns it. In keywords, _ stands for -."""
        changes = {key.replace("_", "-"): value for key, value in changes.items()}
        staged = self.folder / ".metadata"
        staged.write_text(json.dumps(self.metadata | changes))
        name = name or f"v{next(self.versions)}.metadata.json"
        return staged.rename(self.folder / "metadata" / name)
