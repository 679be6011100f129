"""A random history of a table, and the rows that it must have after each step.

A writer script gives main() a class with one method per step. It prints, for each seed, a line of
JSON: the rows of each version, as table.jsonl must show them.
"""

import datetime
import decimal
import json
import random
import sys
from pathlib import Path

import pyarrow as pa

STEPS = 14
TEXTS = ["a", "b c", "50%", "x/y=z", "é+", '"q",', "null"]
START = datetime.datetime(2024, 2, 28, tzinfo=datetime.UTC)
MAKERS = {
    pa.int32(): lambda rng: rng.randrange(-(2**31), 2**31),
    pa.float64(): lambda rng: rng.uniform(-1e6, 1e6),
    pa.bool_(): lambda rng: rng.random() < 0.5,
    pa.string(): lambda rng: rng.choice(TEXTS),
    pa.date32(): lambda rng: START.date() + datetime.timedelta(rng.randrange(3)),
    pa.decimal128(20, 3): lambda rng: decimal.Decimal(rng.randrange(-(10**19), 10**19)) / 1000,
    pa.timestamp("us", "UTC"): lambda rng: START + datetime.timedelta(0, rng.randrange(3)),
    pa.list_(pa.string()): lambda rng: rng.sample(TEXTS, rng.randrange(3)),
    pa.struct([("n", pa.int64())]): lambda rng: {"n": rng.choice([None, 2**62])},
}
PARTITION_TYPES = [pa.string(), pa.date32(), pa.bool_(), pa.timestamp("us", "UTC")]


def as_json(value):
    return float(value) if isinstance(value, decimal.Decimal) else str(value)


class History:
    """`id` and `tag` are what deletes and updates go by; the table may be partitioned by `key`."""

    def __init__(self, rng):
        self.rng, self.rows, self.serial = rng, [], 0
        self.types = {"id": pa.int64(), "tag": pa.int32(), "key": rng.choice(PARTITION_TYPES)}
        self.types |= {f"c{n}": type_ for n, type_ in enumerate(rng.sample(list(MAKERS), 4))}

    def number(self):
        self.serial += 1
        return self.serial

    def arrow(self, rows):
        return pa.Table.from_pylist(rows, pa.schema(self.types))

    def value(self, type_):
        return None if self.rng.random() < 0.15 else MAKERS[type_](self.rng)

    def span(self):
        low = self.rng.choice(self.rows)["id"]
        return low, low + self.rng.randrange(15)

    def append(self, writer):
        added = [
            {
                name: self.number() if name == "id" else self.value(t)
                for name, t in self.types.items()
            }
            for _ in range(self.rng.randrange(1, 30))
        ]
        self.rows += added
        writer.append(self.arrow(added))

    def delete(self, writer):
        low, high = self.span()
        self.rows = [row for row in self.rows if not low <= row["id"] <= high]
        writer.delete(low, high)

    def update(self, writer):
        (low, high), tag = self.span(), self.number()
        changed = [row for row in self.rows if low <= row["id"] <= high]
        for row in changed:
            row["tag"] = tag
        writer.update(low, high, tag, self.arrow(changed))

    def rename(self, writer):
        old, new = self.rng.choice(list(self.types)[3:]), f"renamed{self.number()}"
        self.types, *self.rows = (
            {new if name == old else name: value for name, value in item.items()}
            for item in [self.types, *self.rows]
        )
        writer.rename(old, new, self.arrow(self.rows))

    def add_column(self, writer):
        """It may take the name that a renamed column has left, which old files still use."""
        free = [name for name in ["c0", "c1", "c2", "c3"] if name not in self.types]
        name = free[0] if free else f"added{self.number()}"
        self.types[name] = self.rng.choice(list(MAKERS))
        self.rows = [row | {name: None} for row in self.rows]
        writer.add_column(pa.field(name, self.types[name]))

    def maintain(self, writer):
        writer.maintain()

    def run(self, writer):
        """Yields the versions that each step made, and the text of the rows after it."""
        steps = [self.append, self.delete, self.update, self.rename, self.add_column, self.maintain]
        for step in [self.append, *self.rng.sample(steps * 3, STEPS)]:
            (step if self.rows else self.append)(writer)
            yield writer.new_versions(), json.loads(json.dumps(self.rows, default=as_json))


def main(writer_class):
    folder, *seeds = sys.argv[1:]
    for seed in seeds:
        rng = random.Random(seed)
        history = History(rng)
        writer = writer_class(Path(folder) / seed, pa.schema(history.types), rng)
        steps = list(history.run(writer))
        print(json.dumps({"folder": str(writer.folder), "steps": steps}))
