#!/usr/bin/env python3
"""Sets a first grep beside its floor: the time that it would take if decoding cost nothing.

The floor is the CPU time of the codec libraries, of grep and of the kernel, spread evenly over all
cores. This Python must have pyarrow.
"""

import argparse
import ctypes
import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow.parquet as pq

from run import BUILT
from timing import grep, mounted

Codec = Callable[[bytes, object, int], object]  # stored bytes, room, its size

# Thrift's compact types, and the fields of a page header.
STOP, BOOLEANS, BINARY, STRUCT = 0, (1, 2), 8, 12
SIZE, STORED_SIZE, V2_HEADER, V2_LEVEL_SIZES, V2_IS_COMPRESSED = 2, 3, 8, (5, 6), 7
SYSTEM_TICKS = 12  # in /proc/PID/stat, after the name


def codecs_of(program: Path) -> dict[str, Codec]:
    """The program's own libraries, not the ones that pyarrow brings."""
    words = subprocess.check_output(["ldd", program], text=True).split()
    snappy, zstd, deflate = (
        ctypes.CDLL(next(word for word in words if f"/lib{name}.so" in word))
        for name in ["snappy", "zstd", "deflate"]
    )
    zstd.ZSTD_createDCtx.restype = deflate.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    context = ctypes.c_void_p(zstd.ZSTD_createDCtx())
    inflater = ctypes.c_void_p(deflate.libdeflate_alloc_decompressor())
    size_t = ctypes.c_size_t
    return {
        "SNAPPY": lambda stored, room, size: snappy.snappy_uncompress(
            stored, size_t(len(stored)), room, ctypes.byref(size_t(size))
        ),
        "ZSTD": lambda stored, room, size: zstd.ZSTD_decompressDCtx(
            context, room, size_t(size), stored, size_t(len(stored))
        ),
        "GZIP": lambda stored, room, size: deflate.libdeflate_gzip_decompress(
            inflater, stored, size_t(len(stored)), room, size_t(size), None
        ),
    }


class Pages:
    """Walks the pages of one column chunk."""

    def __init__(self, chunk: bytes) -> None:
        self.chunk, self.at = chunk, 0

    def varint(self) -> int:
        value = shift = 0
        while True:
            byte = self.chunk[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def struct(self, path: tuple[int, ...]) -> dict[tuple[int, ...], int]:
        """Its integers and booleans, by the ids that lead to them."""
        fields: dict[tuple[int, ...], int] = {}
        field = 0
        while (head := self.chunk[self.at]) != STOP:
            self.at += 1
            field, kind = field + (head >> 4), head & 0xF
            if kind == STRUCT:
                fields |= self.struct((*path, field))
            elif kind == BINARY:
                size = self.varint()
                self.at += size
            else:
                fields[*path, field] = kind % 2 if kind in BOOLEANS else self.varint() >> 1
        self.at += 1
        return fields

    def __iter__(self) -> Iterator[tuple[bytes, int]]:
        """The compressed bytes of each page, and the size that they unpack to."""
        while self.at < len(self.chunk):
            header = self.struct(())
            levels = sum(header.get((V2_HEADER, field), 0) for field in V2_LEVEL_SIZES)
            start, self.at = self.at + levels, self.at + header[STORED_SIZE,]
            if header.get((V2_HEADER, V2_IS_COMPRESSED), True):
                yield self.chunk[start : self.at], header[SIZE,] - levels


def decompression_seconds(table: Path, codecs: dict[str, Codec]) -> float:
    footer, data = pq.read_metadata(table), table.read_bytes()
    room, seconds = ctypes.create_string_buffer(0), 0.0
    for group in map(footer.row_group, range(footer.num_row_groups)):
        for chunk in map(group.column, range(footer.num_columns)):
            start, decompress = chunk.dictionary_page_offset, codecs[chunk.compression]
            start = start or chunk.data_page_offset
            for stored, size in Pages(data[start : start + chunk.total_compressed_size]):
                room = room if size <= len(room) else ctypes.create_string_buffer(size)
                before = time.perf_counter()
                decompress(stored, room, size)
                seconds += time.perf_counter() - before
    return seconds


def first_grep(program: Path, table: Path) -> tuple[float, float]:
    """Its seconds, and the CPU seconds of grep and of the kernel."""
    with mounted(program, table, "noindex") as (root, pid):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        grep(root / "table.csv")
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        ticks = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[SYSTEM_TICKS])
    reader = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, reader + ticks / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("-n", "--runs", type=int, default=3, help="the best one counts")
    parser.add_argument("--program", type=Path, default=BUILT)
    arguments = parser.parse_args()

    codecs, cores = codecs_of(arguments.program), len(os.sched_getaffinity(0))
    print(f"{'':<14} {'first grep':>12} {'codec CPU':>12} {'kernel, grep':>12} {'floor':>8}")
    for table in arguments.tables:
        codec = decompression_seconds(table, codecs)
        runs = [first_grep(arguments.program, table) for _ in range(arguments.runs)]
        seconds, transport = min(runs)
        times = " ".join(f"{each:10.3f} s" for each in (seconds, codec, transport))
        print(f"{table.stem:<14} {times} {(codec + transport) / cores / seconds:8.0%}", flush=True)


if __name__ == "__main__":
    main()
