"""Random chains of all the steps against DuckDB, on files, folders and lakes of nested data."""

import json
import random

import duckdb
import pytest

from support import delta
from support.checks import check_random_reads, seeds
from support.deletion_vectors import bitmap, vector
from support.reshaping import drawn

ROWS, FILES = 12_000, 3
EVENTS = """
    SELECT n AS id,
        nullif('city-' || hash(n, {seed}) % 40, 'city-7') AS city,
        nullif((hash(n, {seed}, 1) % 5000)::BIGINT - 2500, 0) / 8 AS fare,
        CASE WHEN n % 9 > 0 THEN {{'age': (hash(n, {seed}, 2) % 70)::BIGINT}} END AS rider,
        CASE WHEN n % 13 > 0 THEN [
            {{'sku': 'sku-' || hash(n, i, {seed}) % 300,
              'sizes': [(hash(n, i, j) % 9)::BIGINT FOR j IN range((hash(n, i) % 3)::INT)]}}
            FOR i IN range((hash(n, {seed}, 3) % 5)::INT)] END AS items,
        map(['k' || i FOR i IN range(n % 3)], [n % (i + 5) FOR i IN range(n % 3)]) AS tags
    FROM range({first}, {end}) AS numbers(n)"""
SCHEMA = {
    "id": "long",
    "city": "string",
    "fare": "double",
    "rider": {"age": "long"},
    "items": [{"sku": "string", "sizes": ["long"]}],
    "tags": ("string", "long"),
}


def delta_type(type_):
    if isinstance(type_, dict):
        return delta.struct_type(*(delta.field(n, delta_type(t)) for n, t in type_.items()))
    if isinstance(type_, list):
        return {"type": "array", "elementType": delta_type(type_[0]), "containsNull": True}
    if isinstance(type_, tuple):
        return {"type": "map", "keyType": type_[0], "valueType": type_[1]}
    return type_


def write_table(database, folder, layout, seed):
    """Returns the table folder, and makes `t0` its rows, with their order in `place`."""
    files = 1 if layout == "file" else FILES
    lake = delta.DeltaTable(folder) if layout == "lake" else None
    deleted, actions = range(0, ROWS // files, 7), []
    for number in range(files):
        rows = EVENTS.format(
            seed=seed, first=number * ROWS // files, end=(number + 1) * ROWS // files
        )
        database.execute(f"COPY ({rows}) TO '{folder}/{number}.parquet' (ROW_GROUP_SIZE 2048)")
        gone = delta.inline_vector(vector(bitmap(deleted)), len(deleted))
        actions.append(delta.add(f"{number}.parquet", gone))
    if lake:
        columns = delta_type(SCHEMA)["fields"]
        lake.commit(delta.protocol("deletionVectors"), delta.metadata(*columns), *actions)
    live = f"id % {ROWS // files} % 7 > 0" if lake else "true"
    everything = EVENTS.format(seed=seed, first=0, end=ROWS)
    database.execute(f"CREATE TABLE t0 AS SELECT *, id AS place FROM ({everything}) WHERE {live}")
    return "0.parquet" if layout == "file" else "_all"


class Chain:
    """Each step returns its path, a query on the last table, and the order of that query's rows."""

    def __init__(self, database, rng):
        self.database, self.rng, self.table = database, rng, "t0"

    def run(self, query):
        return self.database.execute(query).fetchall()

    def members(self, is_wanted):
        """The names, as "a" or "a.b", and the types of columns and of structs' fields."""
        relation, found = self.database.table(self.table), []
        for name, type_ in zip(relation.columns, relation.types):
            inner = (
                [(f"{name}.{n}", t) for n, t in type_.children] if type_.id == "struct" else None
            )
            found += inner or [(name, type_)]
        return [(name, type_) for name, type_ in found if name != "place" and is_wanted(type_.id)]

    def leaves(self):
        names = [name for name, _ in self.members(lambda id_: id_ not in ("list", "map"))]
        return self.rng.sample(names, min(len(names), self.rng.randint(1, 2)))

    def each(self):
        lists = self.members(lambda id_: id_ in ("list", "map"))
        if not lists:
            return self.sort()
        name, type_ = self.rng.choice(lists)
        items = f"map_entries({name})" if type_.id == "map" else name
        column, _, member = name.partition(".")
        value = f"{items}[nth]"
        if member:
            value = f"struct_update({column}, {member} := {value})"
            value = f"CASE WHEN {column} IS NOT NULL THEN {value} END"
        rows = f"SELECT *, unnest(range(1, greatest(len({items}), 1) + 1)) AS nth FROM t"
        replaced = f"{value} AS {column}, [place, nth] AS place"
        return f"each/{name}", f"SELECT * EXCLUDE nth REPLACE ({replaced}) FROM ({rows})", "place"

    def sort(self):
        keys = [self.rng.choice(["", "-"]) + name for name in self.leaves()]
        order = [key.lstrip("-") + " DESC" * key.startswith("-") + " NULLS LAST" for key in keys]
        return f"sort/{','.join(keys)}", "FROM t", ", ".join([*order, "place"])

    def count(self):
        keys = {f"k{number}": name for number, name in enumerate(self.leaves())}
        selected = ", ".join(f"{name} AS {key}" for key, name in keys.items())
        query = (
            f"SELECT *, count(*) AS count, 0 AS place FROM (SELECT {selected} FROM t) GROUP BY ALL"
        )
        path = ",".join(f"{key}={name}" for key, name in keys.items())
        return f"count/{path}", query, ", ".join(["count DESC", *keys])

    def take(self, path, rows):
        chosen = f"SELECT unnest({list(rows)}::BIGINT[])"
        return path, f"FROM t QUALIFY row_number() OVER (ORDER BY place) - 1 IN ({chosen})", "place"

    def sample(self):
        wanted, seed = self.rng.choice([5, 300, 4000]), self.rng.randrange(9)
        rows = self.run(f"SELECT count(*) FROM {self.table}")[0][0]
        return self.take(f"sample/{wanted},seed={seed}", drawn(rows, wanted, seed))

    def rows(self):
        first, count = self.rng.choice([1, 1, 3, 500]), self.rng.choice([10, 5000])
        return self.take(f"rows/{first}-{first + count - 1}", range(first - 1, first - 1 + count))

    def where(self):
        name, sign = self.leaves()[0], self.rng.choice(["<", ">=", "!="])
        value = self.run(f"SELECT quantile_disc({name}, 0.4) FROM {self.table}")[0][0]
        if value is None:
            return self.sort()
        return f"where/{name}{sign}{value}", f"FROM t WHERE {name} {sign} {value!r}", "place"

    def select(self):
        *names, _ = self.database.table(self.table).columns
        kept = self.leaves()[0].partition(".")[0]
        names = [kept, *(name for name in names if name != kept and self.rng.random() < 0.8)]
        return f"select/{','.join(names)}", f"SELECT {', '.join(names)}, place FROM t", "place"

    def make(self):
        """Returns a path, and its rows as JSON."""
        steps = [self.each] * 3 + [self.sort] * 2
        steps += [self.count, self.sample, self.rows, self.where, self.select]
        paths, self.table = [], "t0"
        for number in range(1, self.rng.randint(1, 5) + 1):
            path, query, order = self.rng.choice(steps)()
            self.run(
                f"CREATE OR REPLACE TABLE t{number} AS WITH t AS (FROM {self.table}) "
                f"SELECT * EXCLUDE place, row_number() OVER (ORDER BY {order}) AS place "
                f"FROM ({query})"
            )
            paths.append(path)
            self.table = f"t{number}"
        row = "to_json(struct_pack(*COLUMNS(* EXCLUDE place)))"
        rows = f"SELECT {row} FROM {self.table} ORDER BY place"
        return "/".join(paths), [json.loads(text) for (text,) in self.run(rows)]


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("layout", ["file", "folder", "lake"])
def test_random_chains(source, mount, cat, layout, seed):
    rng = random.Random(f"{layout} {seed}")
    with duckdb.connect() as database:
        table = write_table(database, source, layout, seed)
        m = mount(source, cache="1M")
        for _ in range(8):
            path, expected = Chain(database, rng).make()
            text = cat(source / table / path / "table.jsonl")
            assert list(map(json.loads, text.splitlines())) == expected, path
            check_random_reads(m / table / path / "table.jsonl", text, rng, reads=5)
            assert (m / table / path / "table.jsonl").stat().st_size == len(text)
