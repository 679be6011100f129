"""Writes Delta tables an action at a time, so that tests can make any log, sound or not."""

import json
import uuid
from urllib.parse import quote

from support.deletion_vectors import framed
from support.schema import INT32, INT64, STRING, Table, list_of, map_of, struct
from support.writer import write

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
TEXTS = map_of(STRING, STRING)
VECTOR = struct(
    storageType=STRING, pathOrInlineDv=STRING, offset=INT32, sizeInBytes=INT32, cardinality=INT64
)
CHECKPOINT_COLUMNS = {
    "add": struct(path=STRING, partitionValues=TEXTS, deletionVector=VECTOR),
    "remove": struct(path=STRING),
    "metaData": struct(schemaString=STRING, partitionColumns=list_of(STRING), configuration=TEXTS),
    "protocol": struct(minReaderVersion=INT32, readerFeatures=list_of(STRING)),
    "sidecar": struct(path=STRING),
}


def z85(data):
    data += bytes(-len(data) % 4)
    words = [int.from_bytes(data[at : at + 4]) for at in range(0, len(data), 4)]
    return "".join(Z85[word // 85**power % 85] for word in words for power in range(4, -1, -1))


def field(name, type_, **notes):
    """Notes lose their prefix: physicalName="x" is delta.columnMapping.physicalName."""
    prefixes = {"typeChanges": "delta."}
    notes = {prefixes.get(k, "delta.columnMapping.") + k: value for k, value in notes.items()}
    return {"name": name, "type": type_, "nullable": True, "metadata": notes}


def struct_type(*fields):
    return {"type": "struct", "fields": fields}


def protocol(*features, version=3):
    return {"protocol": {"minReaderVersion": version, "readerFeatures": features}}


def metadata(*fields, partitions=(), mapping=None, provider="parquet"):
    return {
        "metaData": {
            "format": {"provider": provider},
            "schemaString": json.dumps(struct_type(*fields)),
            "partitionColumns": partitions,
            "configuration": {"delta.columnMapping.mode": mapping} if mapping else {},
        }
    }


def add(path, vector=None, **partition):
    return {"add": {"path": path, "partitionValues": partition, "deletionVector": vector}}


def remove(path, vector=None):
    return {"remove": {"path": path, "deletionVector": vector}}


def descriptor(storage, text, data, cardinality, offset=None):
    return {
        "storageType": storage,
        "pathOrInlineDv": text,
        "offset": offset,
        "sizeInBytes": len(data),
        "cardinality": cardinality,
    }


def inline_vector(data, cardinality):
    return descriptor("i", z85(data), data, cardinality)


class DeltaTable:
    def __init__(self, folder):
        self.folder, self.log, self.commits = folder, folder / "_delta_log", 0
        self.all = folder / "_all"
        self.log.mkdir(parents=True)

    def commit(self, *actions):
        """Returns the commit's file."""
        path = self.log / f"{self.commits:020}.json"
        staged = self.folder / ".commit"
        staged.write_text("".join(json.dumps(action) + "\n" for action in actions))
        self.commits += 1
        return staged.rename(path)

    def write(self, name, table, vector=None, **partition):
        """Writes a data file and returns its `add`."""
        write(self.folder / name, table)
        return add(quote(name), vector, **partition)

    def write_vector(self, data, cardinality, prefix=""):
        """Returns the descriptor and the file."""
        name = uuid.uuid5(uuid.NAMESPACE_OID, data.hex())
        path = self.folder / prefix / f"deletion_vector_{name}.bin"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"\x01" + framed(data))
        return descriptor("u", prefix + z85(name.bytes), data, cardinality, offset=1), path

    def write_actions(self, name, *actions):
        """A checkpoint or a sidecar."""
        columns = [(k, t, [a.get(k) for a in actions]) for k, t in CHECKPOINT_COLUMNS.items()]
        return write(self.log / name, Table(*columns))
