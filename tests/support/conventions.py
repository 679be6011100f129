"""The key-value pairs that Arrow, pandas and Spark put in a footer, made without those programs."""

import base64
import json
import struct

UNITS = ["s", "ms", "us", "ns"]
SPARK = "org.apache.spark."


def flatbuffer(root):
    """A dict is a table by slot, a list a vector of tables, a str a string; bytes are a scalar."""
    out = bytearray(4)

    def link(at, value):
        struct.pack_into("<I", out, at, emit(value) - at)

    def emit(value):
        start = len(out)
        if isinstance(value, str):
            out.extend(struct.pack("<I", len(value.encode())) + value.encode() + b"\0")
        elif isinstance(value, list):
            out.extend(struct.pack("<I", len(value)) + bytes(4 * len(value)))
            for number, item in enumerate(value, 1):
                link(start + 4 * number, item)
        else:
            slots = range(max(value, default=-1) + 1)
            places = [4 + 4 * slot if slot in value else 0 for slot in slots]
            out.extend(
                struct.pack(f"<{len(slots) + 2}H", *[4 + n * len(slots) for n in (2, 4)], *places)
            )
            vtable, start = start, len(out)
            out.extend(struct.pack("<i", start - vtable) + bytes(4 * len(slots)))
            for slot, member in value.items():
                at = start + places[slot]
                if isinstance(member, bytes):
                    out[at : at + len(member)] = member
                else:
                    link(at, member)
        return start

    link(0, root)
    return bytes(out)


def arrow_type(number, details=None, **children):
    """`number` is a member of the Type union in Schema.fbs."""
    fields = [{0: name} | child for name, child in children.items()]
    return {2: bytes([number]), 3: details or {}, 5: fields}


def arrow_int(bits, signed=True):
    return arrow_type(2, {0: struct.pack("<i", bits), 1: bytes([signed])})


def arrow_temporal(number, unit, zone=None):
    return arrow_type(number, {0: bytes([UNITS.index(unit)])} | ({1: zone} if zone else {}))


def arrow_duration(unit):
    return arrow_temporal(18, unit)


def arrow_timestamp(unit, zone=None):
    return arrow_temporal(10, unit, zone)


def arrow_struct(**members):
    return arrow_type(13, **members)


def arrow_extension(name, storage, metadata=""):
    pairs = {"ARROW:extension:name": name, "ARROW:extension:metadata": metadata}
    return storage | {6: [{0: key, 1: value} for key, value in pairs.items()]}


def arrow_period(frequency):
    return arrow_extension("pandas.period", arrow_int(64), json.dumps({"freq": frequency}))


def arrow_message(**columns):
    message = flatbuffer({1: b"\1", 2: {1: arrow_struct(**columns)[5]}})
    return struct.pack("<ii", -1, len(message)) + message


def arrow_keys(**columns):
    return {"ARROW:schema": base64.b64encode(arrow_message(**columns))}


def pandas_keys(index=None, **columns):
    """`index` is a name and a range. A column is the further members of its description."""
    indexes = []
    if index:
        name, numbers = index
        bounds = {"start": numbers.start, "stop": numbers.stop, "step": numbers.step}
        indexes = [{"kind": "range", "name": name} | bounds]
    described = [{"field_name": name} | column for name, column in columns.items()]
    return {"pandas": json.dumps({"index_columns": indexes, "columns": described})}


def spark_struct(**members):
    fields = [{"name": name, "type": type_} for name, type_ in members.items()]
    return {"type": "struct", "fields": fields}


def spark_keys(columns=None, **keys):
    schema = json.dumps(spark_struct(**columns or {}), separators=(",", ":"))
    return {SPARK + key: value for key, value in keys.items()} | {
        SPARK + "sql.parquet.row.metadata": schema
    }
