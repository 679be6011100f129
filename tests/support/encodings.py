"""Values and levels as the bytes of a Parquet page."""

import struct
from itertools import groupby

from support.schema import FLOAT_CODES, as_bytes
from support.thrift import varint

NANOS_PER_DAY = 86_400 * 10**9
JULIAN_DAY_OF_1970 = 2_440_588
INTEGER_WIDTHS = {"BOOLEAN": 1, "INT32": 4, "INT64": 8}


def length_prefixed(data):
    return struct.pack("<I", len(data)) + data


def value_bytes(type_, value):
    """One value as statistics hold it: PLAIN, with no length before it."""
    if width := INTEGER_WIDTHS.get(type_.physical):
        return value.to_bytes(width, "little", signed=type_.kind != "unsigned")
    if type_.physical == "INT96":
        days, nanos = divmod(value, NANOS_PER_DAY)
        return struct.pack("<qi", nanos, days + JULIAN_DAY_OF_1970)
    if type_.kind == "float":
        return struct.pack("<" + FLOAT_CODES[type_.physical], value)
    if type_.kind == "decimal":
        return value.to_bytes(type_.length or value.bit_length() // 8 + 1, "big", signed=True)
    if type_.kind == "interval":
        return struct.pack("<3I", *value)
    return as_bytes(value)


def bit_packed(numbers, width):
    """In groups of eight, the last one filled with zeros."""
    groups = (numbers[start : start + 8] for start in range(0, len(numbers), 8))
    return b"".join(
        sum(number << i * width for i, number in enumerate(group)).to_bytes(width, "little")
        for group in groups
    )


def hybrid(numbers, width):
    """The RLE encoding: runs of one number where they are long, else one bit-packed run."""
    runs = [(number, len(list(run))) for number, run in groupby(numbers)]
    if len(runs) > len(numbers) // 8 + 1:
        return varint((len(numbers) + 7) // 8 << 1 | 1) + bit_packed(numbers, width)
    size = (width + 7) // 8
    return b"".join(varint(count << 1) + number.to_bytes(size, "little") for number, count in runs)


def plain(type_, stored):
    """`stored` holds results of value_bytes()."""
    if type_.physical == "BOOLEAN":
        return bit_packed(b"".join(stored), 1)
    return b"".join(map(length_prefixed, stored) if type_.physical == "BYTE_ARRAY" else stored)


def dictionary_indices(indices, entries):
    width = max(entries - 1, 0).bit_length()
    return bytes([width]) + hybrid(indices, width)
