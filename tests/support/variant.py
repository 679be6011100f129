"""The VARIANT binary encoding: values to test with, and the JSON that any value stands for."""

import struct

from support import schema
from support.oracle import Options, json_object, valid_text, value_json

NO_KEYS = b"\x01\x00\x00"

# Type id: (struct code, the Parquet type that has the same text).
FIXED_SIZE = {
    3: ("b", schema.INT32),
    4: ("h", schema.INT32),
    5: ("i", schema.INT32),
    6: ("q", schema.INT64),
    7: ("d", schema.DOUBLE),
    11: ("i", schema.DATE),
    12: ("q", schema.timestamp("MICROS", utc=True)),
    13: ("q", schema.timestamp("MICROS")),
    14: ("f", schema.FLOAT),
    17: ("q", schema.time("MICROS")),
    18: ("q", schema.timestamp("NANOS", utc=True)),
    19: ("q", schema.timestamp("NANOS")),
    20: ("16s", schema.UUID),
}
DECIMAL_WIDTHS = {8: 4, 9: 8, 10: 16}
BYTE_STRINGS = {15: schema.BINARY, 16: schema.STRING}


def numbers(data, at, count, width):
    """Returns them, and the position after them."""
    end = at + count * width
    return [int.from_bytes(data[i : i + width], "little") for i in range(at, end, width)], end


def read_metadata(data):
    """Returns the keys, and the bytes that follow the metadata."""
    width = (data[0] >> 6) + 1
    (count,), at = numbers(data, 1, 1, width)
    offsets, at = numbers(data, at, count + 1, width)
    keys = [data[at + start : at + end] for start, end in zip(offsets, offsets[1:])]
    return keys, data[at + offsets[-1] :]


def primitive_json(type_id, data, options):
    if type_id < 3:
        return ("null", "true", "false")[type_id]
    if type_id in DECIMAL_WIDTHS:
        unscaled = int.from_bytes(data[1 : 1 + DECIMAL_WIDTHS[type_id]], "little", signed=True)
        return value_json(schema.decimal(38, data[0]), unscaled, options)
    if type_id in BYTE_STRINGS:
        (size,), at = numbers(data, 0, 1, 4)
        return value_json(BYTE_STRINGS[type_id], data[at : at + size], options)
    code, type_ = FIXED_SIZE[type_id]
    return value_json(type_, struct.unpack_from("<" + code, data)[0], options)


def to_json(keys, data, **options):
    basic, header = data[0] & 3, data[0] >> 2
    if basic == 0:
        return primitive_json(header, data[1:], Options(**options))
    if basic == 1:
        return value_json(schema.STRING, data[1 : 1 + header], Options(**options))
    is_object = basic == 2
    (count,), at = numbers(data, 1, 1, 4 if header & (16 if is_object else 4) else 1)
    ids, at = numbers(data, at, count * is_object, (header >> 2 & 3) + 1)
    offsets, at = numbers(data, at, count + 1, (header & 3) + 1)
    items = [to_json(keys, data[at + offset :], **options) for offset in offsets[:-1]]
    if is_object:
        members = sorted(zip([keys[id_] for id_ in ids], offsets, items))
        return json_object((valid_text(key), item) for key, _, item in members)
    return "[" + ",".join(items) + "]"


def packed(values, width):
    return b"".join(value.to_bytes(width, "little") for value in values)


def offsets_of(items):
    offsets = [0]
    for item in items:
        offsets.append(offsets[-1] + len(item))
    return offsets


def metadata(keys, width=4):
    return (
        bytes([1 | width - 1 << 6]) + packed([len(keys), *offsets_of(keys)], width) + b"".join(keys)
    )


def primitive(type_id, data=b""):
    return bytes([type_id << 2]) + data


def short_string(data):
    return bytes([len(data) << 2 | 1]) + data


def array(items, width=4, offsets=None):
    offsets = offsets or offsets_of(items)
    head = bytes([3 | width - 1 << 2 | 16]) + packed([len(offsets) - 1], 4)
    return head + packed(offsets, width) + b"".join(items)


def object_(members, width=4):
    """`members` maps the ids of keys to values."""
    items = list(members.values())
    head = bytes([2 | width - 1 << 2 | width - 1 << 4, len(items)])
    return head + packed([*members, *offsets_of(items)], width) + b"".join(items)
