"""A small Avro writer. Schemas are as Avro spells them; a union is ["null", type]."""

import json
import struct
import zlib

from support.thrift import varint
from support.thrift import zigzag as long

SYNC = b"sixteen  bytes.."


def sized(data):
    data = data.encode() if isinstance(data, str) else data
    return long(len(data)) + data


def record(name, /, **fields):
    listed = [{"name": key, "type": type_} for key, type_ in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def items(encoded):
    return (long(len(encoded)) + b"".join(encoded) if encoded else b"") + long(0)


def encode(schema, value):
    if isinstance(schema, list):
        return long(0) if value is None else long(1) + encode(schema[1], value)
    match schema if isinstance(schema, str) else schema["type"]:
        case "record":
            return b"".join(encode(f["type"], value.get(f["name"])) for f in schema["fields"])
        case "array":
            return items([encode(schema["items"], item) for item in value])
        case "map":
            return items([sized(k) + encode(schema["values"], v) for k, v in value.items()])
        case "string" | "bytes":
            return sized(value)
        case "fixed":
            return value
        case "float" | "double" as kind:
            return struct.pack("<" + kind[0], value)
        case "boolean":
            return bytes([value])
    return long(value)


def snappy(data):
    """One literal, which is valid if not short, and then Avro's checksum."""
    literal = b"\xfc" + struct.pack("<I", len(data) - 1) + data
    return varint(len(data)) + literal + struct.pack(">I", zlib.crc32(data))


def zstandard(data):
    """A frame of one raw block, with no content size."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKERS = {
    "deflate": lambda data: zlib.compress(data, wbits=-15),
    "snappy": snappy,
    "zstandard": zstandard,
}


def block(count, data, codec="null"):
    """A codec that is not known here is declared but not applied."""
    return long(count) + sized(PACKERS.get(codec, bytes)(data)) + SYNC


def container(schema, records, codec="null"):
    """A file with one block per record."""
    header = {"avro.schema": json.dumps(schema), "avro.codec": codec}
    blocks = [block(1, encode(schema, item), codec) for item in records]
    return b"".join([b"Obj\x01", encode({"type": "map", "values": "bytes"}, header), SYNC, *blocks])
