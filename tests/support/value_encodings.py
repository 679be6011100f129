"""The encodings that support.writer does not choose by itself, and a way to make it use them.

write(path, table, edit_page=encoded_as("DELTA_BINARY_PACKED", delta([1, 2, 3])))
"""

import os.path
import struct

from support.encodings import bit_packed, hybrid, length_prefixed
from support.thrift import varint, zigzag


def signed(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def delta(numbers, bits=64, block=128, miniblocks=4):
    out = varint(block) + varint(miniblocks) + varint(len(numbers)) + zigzag(numbers[0])
    deltas = [signed(b - a, bits) for a, b in zip(numbers, numbers[1:])]
    step = block // miniblocks
    for start in range(0, len(deltas), block):
        least = min(deltas[start : start + block])
        rest = [number - least for number in deltas[start : start + block]]
        parts = [rest[i : i + step] for i in range(0, len(rest), step)]
        widths = [max(part).bit_length() for part in parts]
        out += zigzag(least) + bytes(widths).ljust(miniblocks, b"\xff")
        for part, width in zip(parts, widths):
            out += bit_packed(part + [0] * (step - len(part)), width)
    return out


def delta_lengths(values):
    return delta([len(value) for value in values], 32) + b"".join(values)


def delta_prefixes(values):
    shared = [len(os.path.commonprefix(pair)) for pair in zip([b"", *values], values)]
    return delta(shared, 32) + delta_lengths([value[n:] for value, n in zip(values, shared)])


def split(values):
    return b"".join(map(bytes, zip(*values)))


def rle_booleans(values):
    return length_prefixed(hybrid(values, 1))


def alp_vector(values, code, exponent, factor):
    def narrow(number):
        return struct.unpack(code, struct.pack(code, number))[0]

    def decoded(integer):
        scaled = narrow(narrow(integer) * narrow(float(f"1e{factor}")))
        return struct.pack(code, scaled * narrow(float(f"1e-{exponent}")))

    size = struct.calcsize(code)
    scaled = [value * 10.0 ** (exponent - factor) for value in values]
    integers = [round(number) if abs(number) < 2 ** (8 * size - 2) else 0 for number in scaled]
    odd = [i for i, value in enumerate(values) if decoded(integers[i]) != struct.pack(code, value)]
    least = min(integers)
    width = (max(integers) - least).bit_length()
    return (
        struct.pack("<BBH", exponent, factor, len(odd))
        + least.to_bytes(size, "little", signed=True)
        + bytes([width])
        + bit_packed([n - least for n in integers], width)[: (len(values) * width + 7) // 8]
        + struct.pack(f"<{len(odd)}H{len(odd)}{code}", *odd, *[values[i] for i in odd])
    )


def alp(values, code, exponent, factor, log_vector=4):
    """`code` is "f" or "d"."""
    step = 1 << log_vector
    starts = range(0, len(values), step)
    vectors = [alp_vector(values[i : i + step], code, exponent, factor) for i in starts]
    offsets = [4 * len(vectors) + sum(map(len, vectors[:i])) for i in range(len(vectors))]
    header = struct.pack(f"<BBBi{len(offsets)}I", 0, 0, log_vector, len(values), *offsets)
    return header + b"".join(vectors)


def set_body(page, body, uncompressed_size=None):
    page.body = body
    page.header["compressed_page_size"] = len(body)
    page.header["uncompressed_page_size"] = uncompressed_size or len(body)


def encoded_as(encoding, data):
    """An edit_page for a table of one uncompressed page: v2, or v1 with no levels."""

    def edit(page):
        details = page.header.get("data_page_header_v2") or page.header["data_page_header"]
        details["encoding"] = encoding
        levels = sum(
            details.get(f"{x}_levels_byte_length", 0) for x in ("repetition", "definition")
        )
        set_body(page, page.body[:levels] + data)

    return edit


def stored_block(codec, data):
    """Valid input for a codec that holds `data`, of 61 to 255 bytes, without compressing it."""
    lz4 = bytes([0xF0, len(data) - 15]) + data
    zstd_block = (len(data) << 3 | 1).to_bytes(3, "little")
    return {
        "SNAPPY": varint(len(data)) + bytes([60 << 2, len(data) - 1]) + data,
        "BROTLI": (len(data) - 1 << 4 | 1 << 20).to_bytes(3, "little") + data + b"\x03",
        "LZ4": struct.pack(">II", len(data), len(lz4)) + lz4,
        "ZSTD": b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + zstd_block + data,
        "LZ4_RAW": lz4,
    }[codec]


def stored_as(codec):
    """An edit_page for v1 pages that stored_block() can hold."""
    return lambda page: set_body(page, stored_block(codec, page.body), len(page.body))
