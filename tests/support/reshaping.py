"""each/, sort/, count/, sample/ and summary/, worked out row by row on a support.schema.Table."""

import math
from collections import Counter
from dataclasses import replace

from support import schema
from support.schema import Table, as_bytes, entry_types, map_pairs
from support.steps import Steps, path_of, typed

MILLIS_PER_DAY = 86_400_000


def optional(type_):
    return replace(type_, repetition="OPTIONAL")


def order_of(type_, value):
    """A key that sorts as sort/ does, with null last at every depth."""
    if value is None:
        return (1,)
    if type_.kind == "struct":
        return 0, tuple(order_of(member, value[name]) for name, member in type_.members)
    if not type_.physical:
        entries = map_pairs(value) if type_.kind == "map" else [(item,) for item in value]
        return 0, tuple(tuple(map(order_of, entry_types(type_), entry)) for entry in entries)
    if type_.kind == "float":
        return 0, ((1, 0) if math.isnan(value) else (0, value))
    if type_.kind == "interval":
        months, days, millis = value
        stored = b"".join(part.to_bytes(4, "little") for part in value)
        return 0, ((months * 30 + days) * MILLIS_PER_DAY + millis, stored)
    return 0, as_bytes(value)


def sorted_rows(rows, keys):
    """`keys` has (type, values, descending) for each key."""
    rows = list(range(rows))
    for type_, values, descending in reversed(keys):
        present = [row for row in rows if values[row] is not None]
        present.sort(key=lambda row: order_of(type_, values[row]), reverse=descending)  # noqa: B023
        rows = present + [row for row in rows if values[row] is None]
    return rows


def without_negative_zeros(value):
    if isinstance(value, dict):
        return {key: without_negative_zeros(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(without_negative_zeros, value))
    return value + 0.0 if isinstance(value, float) else value


def counted(table):
    keys = list(zip(*([order_of(t, value) for value in values] for _, t, values in table.columns)))
    counts, first = Counter(keys), {key: row for row, key in reversed(list(enumerate(keys)))}
    ranked = sorted(counts, key=lambda key: (-counts[key], key))
    groups = table.take([first[key] for key in ranked]).columns
    name = "count_2" if any(name == "count" for name, _, _ in groups) else "count"
    return Table(
        *[(name, type_, without_negative_zeros(values)) for name, type_, values in groups],
        (name, schema.INT64, [counts[key] for key in ranked]),
    )


def drawn(rows, wanted, seed=0):
    """The rows of a sample. They must never change, so this spells out the method."""
    state, mask = seed, 2**64 - 1

    def below(limit):
        nonlocal state
        bits = state = (state + 0x9E3779B97F4A7C15) & mask
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
        return (bits ^ bits >> 31) * limit >> 64

    def draw(first, rows, wanted):
        if wanted <= 1:
            return [first + below(rows)] if wanted else []
        half, low = rows // 2, 0
        for taken in range(wanted):
            low += below(rows - taken) < half - low
        return draw(first, half, low) + draw(first + half, rows - half, wanted - low)

    return list(range(rows)) if wanted >= rows else draw(0, rows, wanted)


def lists_within(type_):
    """The ways through structs to each list or map."""
    if type_.kind in ("list", "map"):
        yield ()
    elif type_.kind == "struct":
        for name, member in type_.members:
            yield from ((name, *way) for way in lists_within(member))


def expanded_type(type_, way):
    if way:
        members = [(n, expanded_type(t, way[1:]) if n == way[0] else t) for n, t in type_.members]
        return replace(type_, members=tuple(members))
    parts = entry_types(type_)
    return optional(*parts) if type_.kind == "list" else schema.struct(zip(["key", "value"], parts))


def expanded_values(type_, value, way):
    if value is None:
        return [None]
    if way:
        inner = expanded_values(dict(type_.members)[way[0]], value[way[0]], way[1:])
        return [value | {way[0]: item} for item in inner]
    if type_.kind == "map":
        value = [{"key": key, "value": item} for key, item in map_pairs(value)]
    return value or [None]


def expanded(table, index, way):
    name, type_, values = table.columns[index]
    elements = [expanded_values(type_, value, way) for value in values]
    columns = table.take([row for row, items in enumerate(elements) for _ in items]).columns
    columns[index] = name, expanded_type(type_, way), [item for row in elements for item in row]
    return Table(*columns)


class Reshaping(Steps):
    def each(self, table):
        choices = [
            (index, way)
            for index, (_, type_, _) in enumerate(table.columns)
            for way in lists_within(type_)
        ]
        if not choices or table.rows > 1000:
            return self.sort(table)
        index, way = self.rng.choice(choices)
        text = ".".join(map(typed, [table.columns[index][0], *way]))
        return path_of("each", text), expanded(table, index, way)

    def sort(self, table):
        texts, keys = [], []
        for _ in range(self.rng.randint(1, 3)):
            text, type_, values = self.selector(table, single=True)
            descending = self.rng.random() < 0.5
            texts.append("-" * descending + text)
            keys.append((type_, values, descending))
        path, rows = path_of("sort", ",".join(texts)), sorted_rows(table.rows, keys)
        few = self.rng.randint(1, 8)
        ending, part = self.rng.choice(
            [
                ("", slice(None)),
                (f"/rows/1-{few}", slice(few)),
                (f"/rows/-{few}", slice(-few, None)),
            ]
        )
        return path + ending, table.take(rows[part])

    def count(self, table):
        path, selected = self.select(table)
        return "count" + path.removeprefix("select"), counted(selected)

    def sample(self, table):
        wanted, seed = self.rng.randint(0, table.rows + 2), self.rng.choice([0, 0, 7, 2**40])
        text = f"{wanted},seed={seed}" if seed else wanted
        return f"sample/{text}", table.take(drawn(table.rows, wanted, seed))

    def chain(self, table):
        steps = [self.each] * 3 + [self.sort] * 2 + [self.count, self.sample]
        steps += [self.where, self.select, self.rows]
        paths = []
        while not paths or (table.rows and len(paths) < 5 and self.rng.random() < 0.7):
            path, table = self.rng.choice(steps)(table)
            paths.append(path)
        return "/".join(paths), table
