"""Deletion vectors, as Delta and Iceberg store them."""

import itertools
import struct
import zlib

MAGIC = 1681511377
COOKIE_WITHOUT_RUNS = 12346
COOKIE_WITH_RUNS = 12347
LARGEST_ARRAY = 4096


def container(values):
    if len(values) <= LARGEST_ARRAY:
        return struct.pack(f"<{len(values)}H", *values)
    return sum(1 << value for value in values).to_bytes(8192, "little")


def bitmap(positions):
    """A portable 32-bit Roaring bitmap of arrays and bitsets, in the order given."""
    groups = itertools.groupby(positions, lambda position: position >> 16)
    groups = [(key, [position & 0xFFFF for position in group]) for key, group in groups]
    bodies = [container(values) for _, values in groups]
    offsets = itertools.accumulate(map(len, bodies), initial=8 + 8 * len(groups))
    return b"".join(
        [
            struct.pack("<II", COOKIE_WITHOUT_RUNS, len(groups)),
            *(struct.pack("<HH", key, len(values) - 1) for key, values in groups),
            *(struct.pack("<I", offset) for offset, _ in zip(offsets, groups)),
            *bodies,
        ]
    )


def run_bitmap(first, count):
    """A bitmap of one run."""
    return struct.pack("<HHBHHHHH", COOKIE_WITH_RUNS, 0, 1, 0, count - 1, 1, first, count - 1)


def vector(low_bitmap, magic=MAGIC):
    return struct.pack("<IQI", magic, 1, 0) + low_bitmap


def framed(data):
    return struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
