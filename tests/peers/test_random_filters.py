"""Random filters, in every spelling, against the same in DuckDB's SQL."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import delta
from support.checks import seeds
from support.deletion_vectors import bitmap, vector
from support.steps import check_views, path_of

ROWS, FILES, ZONE = 1200, 3, "America/New_York"
START = datetime(2024, 2, 20, tzinfo=UTC)
WORDS = ["Paris", "paris", "Oslo", "São Paulo", "a,b", "it's", "null", "x|y", "", "n", "12", "東京"]
PATTERNS = ["^P", "(?i)^p", "s$", "[ã,]", "^.{4}$", "o.*o", "^(Oslo|n)$", "[0-9]+"]
ITEM = pa.struct({"name": pa.string(), "price": pa.float64()})
# Each column's Arrow type and Delta type, and the family within which columns can be compared.
COLUMNS = {
    "id": (pa.int64(), "long", "number"),
    "n": (pa.int32(), "integer", "number"),
    "x": (pa.float64(), "double", "number"),
    "money": (pa.decimal128(9, 2), "decimal(9,2)", "number"),
    "city": (pa.string(), "string", "text"),
    "word": (pa.string(), "string", "text"),
    "day": (pa.date32(), "date", "moment"),
    "seen": (pa.timestamp("us", ZONE), "timestamp", "moment"),
}
LISTS = {
    "tags": (pa.list_(pa.string()), "string"),
    "items": (
        pa.list_(ITEM),
        delta.struct_type(delta.field("name", "string"), delta.field("price", "double")),
    ),
}
# A selector, its list, the element `e` in SQL, and a column with values like it.
ELEMENTS = [
    ("tags[]", "tags", "e", "word"),
    ("items[].name", "items", "e.name", "word"),
    ("items[*].price", "items", "e.price", "x"),
]


def make_value(rng, column, row):
    """Most columns rise with the row, so that statistics rule much out."""
    near = row // 40 + rng.randrange(3)
    return {
        "id": row,
        "n": near,
        "x": near + rng.choice([0, 0.25, -0.5]),
        "money": Decimal(near * 100 + rng.choice([0, 25, 1])) / 100,
        "city": sorted(WORDS)[near // 3],
        "word": rng.choice(WORDS),
        "day": START.date() + timedelta(near),
        "seen": START + timedelta(near, hours=rng.randrange(24)),
    }[column]


def make_table(rng):
    def cell(column, row):
        return None if column != "id" and rng.random() < 0.1 else make_value(rng, column, row)

    def some(make):
        return None if rng.random() < 0.1 else [make() for _ in range(rng.randrange(3))]

    def make_row(row):
        return {column: cell(column, row) for column in COLUMNS} | {
            "tags": some(lambda: cell("word", row)),
            "items": some(lambda: {"name": cell("city", row), "price": cell("x", row)}),
        }

    schema = pa.schema({name: types[0] for name, types in (COLUMNS | LISTS).items()})
    return pa.Table.from_pylist([make_row(row) for row in range(ROWS)], schema)


def write_file(table, path, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = rng.choice(["pyarrow", "pyarrow", "polars", "duckdb"])
    if writer == "polars":
        polars.from_arrow(table).write_parquet(path, row_group_size=100, data_page_size=200)
    elif writer == "duckdb":
        duckdb.from_arrow(table).write_parquet(str(path))
    else:
        pq.write_table(
            table,
            path,
            row_group_size=rng.choice([50, 300]),
            max_rows_per_page=20,
            use_dictionary=rng.random() < 0.5,
            write_page_index=True,
            bloom_filter_options={name: {"ndv": 100} for name in COLUMNS},
        )


def as_file(table, folder, rng):
    write_file(table, folder / "t.parquet", rng)
    return folder / "t.parquet", table


def as_folder(table, folder, rng):
    for k in range(FILES):
        write_file(table.slice(k * ROWS // FILES, ROWS // FILES), folder / f"{k}.parquet", rng)
    return folder / "_all", table


def as_lake(table, folder, rng):
    """Each file has lost its first ten rows."""
    fields = [delta.field(name, types[1]) for name, types in COLUMNS.items()]
    for name, (_, element) in LISTS.items():
        fields.append(delta.field(name, {"type": "array", "elementType": element}))
    as_folder(table, folder, rng)
    deleted = delta.inline_vector(vector(bitmap(range(10))), 10)
    files = [delta.add(f"{k}.parquet", deleted) for k in range(FILES)]
    lake = delta.DeltaTable(folder)
    lake.commit(delta.protocol("deletionVectors"), delta.metadata(*fields), *files)
    return lake.all, table.take([row for row in range(ROWS) if row % (ROWS // FILES) >= 10])


def quoted(text, quote="'"):
    return quote + text.replace(quote, quote * 2) + quote


class Filters:
    """Each method returns the argument of a step, and its SQL."""

    def __init__(self, rng):
        self.rng = rng

    def literal(self, column):
        column = self.rng.choice(["seen", "day"]) if column == "seen" else column
        value = make_value(self.rng, column, self.rng.randrange(ROWS))
        text = str(value)
        is_safe = column not in ("city", "word") or text in ("Paris", "São Paulo", "it's", "12")
        typed = self.rng.choice([quoted(text), quoted(text, '"'), *[text] * 3 * is_safe])
        if isinstance(value, date):
            return typed, ("TIMESTAMPTZ " if column == "seen" else "DATE ") + quoted(text)
        return typed, quoted(text) if isinstance(value, str) else text

    def equality(self, value, column):
        literals = [self.literal(column) for _ in range(self.rng.choice([1, 1, 2, 5]))]
        typed = ",".join(text for text, _ in literals)
        tests = [f"{value}{'::DATE' * sql.startswith('DATE')} = {sql}" for _, sql in literals]
        return typed if len(literals) == 1 else f"{{{typed}}}", f"({' OR '.join(tests)})"

    def condition(self, value, column):
        rng, family = self.rng, COLUMNS[column][2]
        kind = rng.choice(["null", "equal", "equal", "order", "column", "pattern"])
        negated = rng.random() < 0.3
        sign, negation = rng.choice(["!=", "<>"] if negated else ["=", "=="]), "NOT " * negated
        if kind == "null":
            return sign, f"{value} IS {negation}NULL"
        if kind == "pattern" and family == "text":
            pattern = rng.choice(PATTERNS)
            sign = "!~" if negated else rng.choice(["~", "=~"])
            sql = f"{negation}regexp_matches({value}, '{pattern}')"
            return sign + rng.choice([pattern, quoted(pattern)]), sql
        if kind == "column":
            other = rng.choice([name for name, types in COLUMNS.items() if types[2] == family])
            sign = rng.choice([sign, "<", ">="])
            return f"{sign}$.{other}", f"{value} {sign} {other}"
        if kind == "order":
            sign, (typed, sql) = rng.choice(["<", "<=", ">", ">="]), self.literal(column)
            return sign + typed, f"{value} {sign} {sql}"
        typed, sql = self.equality(value, column)
        return sign + typed, negation + sql

    def every_column(self):
        word = self.rng.choice(["Oslo", "São Paulo", "12"])
        tests = [f"city = '{word}'", f"word = '{word}'", f"list_contains(tags, '{word}')"]
        tests.append(f"list_contains([e.name FOR e IN items], '{word}')")
        if word != "12":
            return self.rng.choice([f"*={word}", f"*~^{word}$"]), " OR ".join(tests)
        tests += ["12 IN (id, n, x, money)", "list_contains([e.price FOR e IN items], 12)"]
        return "*=12", " OR ".join(tests)

    def clause(self):
        chance = self.rng.random()
        if chance < 0.1:
            return self.every_column()
        if chance < 0.35:
            selector, name, element, like = self.rng.choice(ELEMENTS)
            typed, sql = self.condition(element, like)
            return selector + typed, f"len([1 FOR e IN {name} IF {sql}]) > 0"
        column = self.rng.choice([*COLUMNS])
        typed, sql = self.condition(column, column)
        return column + typed, sql

    def path(self):
        steps, sql = [], "(true"
        for number in range(self.rng.randint(1, 4)):
            step = self.rng.choice(["where", "or", "or"]) if number else "where"
            typed, test = self.clause()
            steps.append(path_of(step, typed))
            sql += f") AND (({test})" if step == "where" else f" OR ({test})"
        return "/".join(steps), sql + ")"


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("store", [as_file, as_folder, as_lake])
def test_random_filters_agree_with_duckdb(source, parquetfs, store, seed):
    rng = random.Random(f"{store.__name__} {seed}")
    folder, table = store(make_table(rng), source, rng)
    expected = {}
    with duckdb.connect() as database:
        database.execute(f"SET TimeZone = '{ZONE}'")
        database.from_arrow(table).create("t")
        for _ in range(100):
            path, sql = Filters(rng).path()
            rows = database.execute(f"SELECT id FROM t WHERE {sql} ORDER BY id").fetchall()
            text = "".join(f"{number}\n" for (number,) in [("id",), *rows])
            expected[f"{folder}/{path}/select/id/table.csv"] = text.encode()
    check_views(parquetfs, expected, tz=ZONE)
