"""A support.schema.Table as an Arrow table. Only for tests/peers: it needs pyarrow."""

import decimal

import pyarrow as pa

from support.schema import FIXED, entry_types, map_pairs

UNITS = {"MILLIS": "ms", "MICROS": "us", "NANOS": "ns"}
FLOATS = {FIXED: pa.float16(), "FLOAT": pa.float32(), "DOUBLE": pa.float64()}


def arrow_field(name, type_, extensions):
    return pa.field(name, arrow_type(type_, extensions), nullable=type_.repetition == "OPTIONAL")


def arrow_type(type_, extensions):
    match type_.kind:
        case "struct":
            return pa.struct([arrow_field(*member, extensions) for member in type_.members])
        case "list":
            return pa.list_(arrow_field("element", *entry_types(type_), extensions))
        case "map":
            key, value = entry_types(type_)
            return pa.map_(arrow_type(key, extensions), arrow_field("value", value, extensions))
        case "signed" | "unsigned":
            return pa.type_for_alias(type_.element["converted_type"].replace("_", "").lower())
        case "float":
            return FLOATS[type_.physical]
        case "decimal":
            precision = type_.element["precision"]
            return (pa.decimal128 if precision <= 38 else pa.decimal256)(precision, type_.scale)
        case "time":
            return (pa.time32 if type_.unit == "MILLIS" else pa.time64)(UNITS[type_.unit])
        case "timestamp":
            return pa.timestamp(UNITS[type_.unit], "UTC" if type_.utc else None)
        case "uuid" if extensions:
            return pa.uuid()
        case "uuid" | "binary":
            return pa.binary(type_.length or -1)
    return {"boolean": pa.bool_(), "date": pa.date32(), "string": pa.string()}[type_.kind]


def arrow_value(type_, value):
    if value is None:
        return None
    match type_.kind:
        case "struct":
            return {name: arrow_value(member, value[name]) for name, member in type_.members}
        case "list":
            return [arrow_value(*entry_types(type_), element) for element in value]
        case "map":
            return [tuple(map(arrow_value, entry_types(type_), pair)) for pair in map_pairs(value)]
        case "decimal":
            return decimal.Decimal(f"{value}e-{type_.scale}")
    return value


def to_arrow(table):
    arrays, fields = [], []
    for name, type_, values in table.columns:
        stored = pa.array([arrow_value(type_, v) for v in values], arrow_type(type_, False))
        fields.append(arrow_field(name, type_, True))
        arrays.append(stored.view(fields[-1].type))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
