#!/usr/bin/env python3
"""Writes folders and Delta tables from a folder's orders.parquet, for run_datasets.py."""

import argparse
import json
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import deltalake
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

Action = dict[str, Any]

PIECES = 100
SMALL_FILES, PARTITIONS, SMALL_ROWS = 10_000, 1000, 100
COMMITS, CHECKPOINT_INTERVAL = 5000, 100
VECTOR_MAGIC, ROARING_COOKIE, CONTAINER_ROWS, LARGEST_ARRAY = 1681511377, 12346, 1 << 16, 4096


def split(orders: Path, folder: Path) -> None:
    table = pq.read_table(orders)
    rows = -(-len(table) // PIECES)
    for number in range(PIECES):
        pq.write_table(table.slice(number * rows, rows), folder / f"part-{number}.parquet")


def partitioned(orders: Path, folder: Path) -> None:
    table = pq.read_table(orders)
    for number in range(SMALL_FILES):
        path = folder / f"day={number % PARTITIONS}/part-{number}.parquet"
        path.parent.mkdir(exist_ok=True)
        pq.write_table(table.slice(number * SMALL_ROWS % len(table), SMALL_ROWS), path)


def commit(folder: Path, version: int, actions: list[Action]) -> None:
    lines = [json.dumps(action) + "\n" for action in actions]
    (folder / f"_delta_log/{version:020}.json").write_text("".join(lines))


def roaring(deleted: Any) -> bytes:
    """The portable bitmap of an array of booleans."""
    keys, bodies = [], []
    for key, start in enumerate(range(0, len(deleted), CONTAINER_ROWS)):
        bits = deleted[start : start + CONTAINER_ROWS]
        if count := int(bits.sum()):
            keys.append(struct.pack("<HH", key, count - 1))
            array = np.flatnonzero(bits).astype("<u2").tobytes()
            bitset = (
                np.packbits(bits, bitorder="little").tobytes().ljust(CONTAINER_ROWS // 8, b"\0")
            )
            bodies.append(array if count <= LARGEST_ARRAY else bitset)
    offsets = np.cumsum([8 + 8 * len(keys), *map(len, bodies)])[:-1].astype("<u4").tobytes()
    return b"".join([struct.pack("<II", ROARING_COOKIE, len(keys)), *keys, offsets, *bodies])


def with_deletes(orders: Path, folder: Path) -> None:
    """deltalake writes no deletion vectors."""
    deltalake.DeltaTable.create(folder, pq.read_schema(orders))
    (folder / orders.name).write_bytes(orders.read_bytes())
    deleted = np.random.default_rng(1).random(pq.read_metadata(orders).num_rows) < 0.1
    data = struct.pack("<IQI", VECTOR_MAGIC, 1, 0) + roaring(deleted)
    frame = struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
    (folder / "deletion_vector_00000000-0000-0000-0000-000000000000.bin").write_bytes(b"\1" + frame)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": len(data)}
    add = {"path": orders.name, "deletionVector": vector | {"cardinality": int(deleted.sum())}}
    protocol = {"minReaderVersion": 3, "readerFeatures": ["deletionVectors"]}
    commit(folder, 1, [{"protocol": protocol}, {"add": add}])


def long_log(orders: Path, folder: Path) -> None:
    """Repeats a commit that deltalake wrote, since writing them all would take it minutes."""
    rows = pa.Table.from_batches([next(pq.ParquetFile(orders).iter_batches(SMALL_ROWS))])
    for _ in range(2):
        deltalake.write_deltalake(folder, rows, mode="append")
    lines = (folder / f"_delta_log/{1:020}.json").read_text().splitlines()
    actions = [json.loads(line) for line in lines]
    (add,) = (action["add"] for action in actions if "add" in action)
    data = (folder / add["path"]).read_bytes()
    for version in range(2, COMMITS):
        add["path"] = f"part-{version}.parquet"
        (folder / add["path"]).write_bytes(data)
        commit(folder, version, actions)


def checkpointed(orders: Path, folder: Path) -> None:
    long_log(orders, folder)
    deltalake.DeltaTable(folder, COMMITS - CHECKPOINT_INTERVAL // 2).create_checkpoint()


RECIPES: dict[str, Callable[[Path, Path], None]] = {
    "split": split,
    "partitioned": partitioned,
    "deletes": with_deletes,
    "commits": long_log,
    "checkpointed": checkpointed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Needs deltalake, NumPy and pyarrow.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("-t", "--tables", nargs="+", choices=RECIPES, default=list(RECIPES))
    arguments = parser.parse_args()
    for name in arguments.tables:
        (arguments.folder / name).mkdir()
        RECIPES[name](arguments.folder / "orders.parquet", arguments.folder / name)
        print(name, flush=True)


if __name__ == "__main__":
    main()
