"""Each way to write a filter or to choose columns means what it looks like, or is refused."""

import math
import re
from datetime import datetime

import pytest

from support import schema, small_lakes
from support.schema import DOUBLE, FLOAT, INT32, INT64, STRING, Table, list_of, map_of, struct
from support.steps import check_matches, check_views, numbered
from support.writer import write

ITEM = struct(name=STRING, price=DOUBLE)
TEA, JAM, RUM = ({"name": n, "price": p} for n, p in [("tea", 2.5), ("jam", None), ("rum", 100)])
TRIPS = numbered(
    ("city", STRING, ["Paris", "Oslo", None, "it's", "a,b"]),
    ("start", INT32, [1, 2, 3, None, 5]),
    ("end", INT64, [1, 3, 2, 4, None]),
    ("rider", struct(name=STRING, home=STRING), [{"name": "Ana", "home": "Oslo"}] + [None] * 4),
    ("items", list_of(ITEM), [[TEA, RUM], [JAM], [], None, [None, TEA]]),
    ("grid", list_of(list_of(INT32)), [[[7], [8, 42]], [None, []], None, [[None]], [[7]]]),
    ("tags", map_of(STRING, INT32), [{"red": 42}, {}, {"blue": 9}, None, {}]),
)


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def check_paths(parquetfs, folder, paths):
    views = {f"{folder}/{path}/columns/id.csv": lines("id", *ids) for path, ids in paths.items()}
    check_views(parquetfs, views)


@pytest.fixture(params=[1, 5])
def trips(source, request):
    """Row groups of one row make the statistics tight; one of all rows makes a dictionary."""
    rows = request.param
    return write(source / "t.parquet", TRIPS, group_rows=rows, dictionary=rows > 1)


def test_operators_and_quotes(trips, parquetfs):
    conditions = {
        "city==Paris": [0],
        "city<>Paris": [1, 3, 4],
        "city==": [2],
        "start<>": [0, 1, 2, 4],
    }
    conditions |= {"city=~^O": [1], "city!~s$": [1, 4], "city~(?i)^pAR": [0], "city~'^O'": [1]}
    conditions |= {"city='Oslo'": [1], "city='it''s'": [3], "city=it's": [3], "city=''": []}
    conditions |= {"city===Oslo": [1], "city!==Oslo": [0, 3, 4], "city=start or end": []}
    conditions |= {"'city'='a,b'": [4], "tags['red']='42'": [0], "city=city": [], "city=$5": []}
    check_matches(parquetfs, trips, conditions)


def test_sets(trips, parquetfs):
    conditions = {"city={Paris,Oslo}": [0, 1], "city={ Oslo , 'a,b' }": [1, 4], "start={1.5}": []}
    conditions |= {"city!={Paris,Oslo}": [3, 4], "start={5,1,1}": [0, 4], "start!={1,2}": [2, 4]}
    conditions |= {"_row={2,5}": [1, 4], "_row!={2}": [0, 2, 3, 4]}
    check_matches(parquetfs, trips, conditions)


def test_any_element(trips, parquetfs):
    conditions = {"items[].price>99": [0], "items[*].name=tea": [0, 4], "items[].name~^j": [1]}
    conditions |= {"items[].price=": [1, 4], "items[]=": [4], "items[]!=": [0, 1, 4]}
    conditions |= {
        "items[].name!=tea": [0, 1],
        "items[].name!={tea,rum}": [1],
        "grid[][]=7": [0, 4],
    }
    conditions |= {"grid[][]=": [3], "grid[]=": [1], "grid[][1]>0": [0], "grid[0][]=7": [0, 4]}
    conditions |= {"grid[]~^\\[8": [0], "items[].price<$.start": [4], "grid[][]>$.end": [0]}
    check_matches(parquetfs, trips, conditions)
    check_paths(parquetfs, trips, {"select/id,items[].price/where/items[].price>99": [0]})


def test_every_column(trips, parquetfs):
    conditions = {"*=Oslo": [0, 1], "*=42": [0], "*=blue": [2], "*={jam,2.50}": [0, 1, 4]}
    conditions |= {"*~^(ru|bl)": [0, 2], "*~price": [], "*~parquet": [], "*=": [1, 2, 3, 4]}
    check_matches(parquetfs, trips, conditions)


def test_or_joins_the_step_before_it(trips, parquetfs):
    paths = {
        "where/city=Oslo/or/start=5": [1, 4],
        "where/city=/or/items[].price>99/or/start!=$.end": [0, 1, 2],
        "where/id>0/where/city=Paris/or/city=Oslo": [1],
        "where/city=Paris/or/city=Oslo/where/id>0": [1],
        "where/_file=x/or/_row=3": [2],
        "where/_row=3/or/_file=t.parquet": range(5),
        "rows/2-/where/start=1/or/end=4/or/start=2/rows/-1": [3],
    }
    check_paths(parquetfs, trips, paths)


def test_two_columns_compare_as_they_print(source, parquetfs):
    table = numbered(
        ("f", FLOAT, [8.57, math.nan, -0.0, math.inf, math.nan]),
        ("d", DOUBLE, [8.57, math.nan, 0.0, 1e300, 1.0]),
        ("e", DOUBLE, [8.5, math.nan, -0.0, math.inf, math.nan]),
        ("money", schema.decimal(9, 2), [857, 100, 0, -1, 400]),
        ("big", schema.integer(64, False), [9, 1, 0, 2**64 - 1, None]),
        ("day", schema.DATE, [1, 1, 1, None, 0]),
        ("at", schema.timestamp("MILLIS", utc=True), [86_400_000, 82_800_000, 0, 0, 1]),
    )
    conditions = {"f=$.d": [0, 1, 2], "f!=$.d": [3, 4], "f>=$.d": [0, 2, 3], "d=$.e": [1, 2]}
    conditions |= {"d!=$.e": [0, 3, 4], "d<=$.e": [2, 3], "money=$.f": [0, 2], "money=$.id": [1, 4]}
    conditions |= {"big>$.money": [0, 3], "day=$.at": [0], "at<$['day']": [1, 2]}
    conditions |= {"money=$.d": [0, 2], "e>$.big": [3], "big<$.d": [3]}
    path = write(source / "t.parquet", table, group_rows=3)
    check_matches(parquetfs, path, conditions)
    check_matches(parquetfs, path, {"day=$.at": [1]}, tz="Europe/Paris")


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("UTC", "1969-12-31"),
        ("Europe/Paris", "2024-10-27"),
        ("America/Sao_Paulo", "2018-11-04"),  # has no midnight
        ("America/St_Johns", "2010-11-07"),  # goes back to the day before
        ("Pacific/Apia", "2011-12-30"),  # has no such day
    ],
)
def test_a_date_is_the_whole_day_as_printed(source, parquetfs, zone, change):
    middle = int(datetime.fromisoformat(change + "T00:00Z").timestamp()) * 1000
    values = [middle + step * 1_800_000 + off for step in range(-100, 100) for off in (-1, 0)]
    table = numbered(("at", schema.timestamp("MILLIS", utc=True), values))
    path = write(source / "t.parquet", table, group_rows=7)
    days = [
        line[:10] for line in parquetfs.cat(path / "columns/at.txt", tz=zone).decode().splitlines()
    ]
    conditions = {
        f"at={{{days[0]},{days[-1]}}}": [i for i, d in enumerate(days) if d in (days[0], days[-1])]
    }
    for day in {*days, change}:
        conditions[f"at={day}"] = [row for row, found in enumerate(days) if found == day]
        conditions[f"at!={day}"] = [row for row, found in enumerate(days) if found != day]
    check_matches(parquetfs, path, conditions, tz=zone)


def test_files_that_differ(source, parquetfs):
    def one_row(number, *columns):
        return Table(("id", INT32, [number]), *[(n, t, [v]) for n, t, v in columns])

    write(source / "k=1/a.parquet", one_row(0, ("a", INT32, 1), ("l", list_of(INT32), [5])))
    write(source / "k=2/b.parquet", one_row(1, ("a", STRING, "x"), ("l", list_of(STRING), ["5"])))
    write(source / "k=x/c.parquet", one_row(2))
    paths = {
        "where/a={1.0,x}": [0, 1],
        "where/a!={1,y}": [1],
        "where/a=$.k": [0],
        "where/k>$.id": [0, 1, 2],
        "where/l[]=5": [0, 1],
        "where/l[]=": [],
        "where/*=x": [1, 2],
        "where/k={01,x}": [0, 2],
        "where/k=x/or/a=1": [0, 2],
    }
    check_paths(parquetfs, source / "_all", paths)


def test_lakes_through_a_mount(source, mount):
    small_lakes.delta_commits(source / "delta")
    small_lakes.iceberg_deletes(source / "iceberg")
    m = mount(source)
    expected = {
        "delta/_all/where/id={1,2}/or/day=/select/_file,_row": ["a.pq\t1", "b.pq\t1"],
        "delta/_all/select/-day/where/*~[23]/select/_row,i*": ["3\t3"],
        "iceberg/_all/where/id=$._row/or/id={2,4,5}": [3, 4],
    }
    for path, rows in expected.items():
        assert (m / path / "table.txt").read_bytes() == lines(*rows)


def test_dropping_and_wildcards(source, cat):
    names = ["lat_a", "lat_b", "x_lat", "-id", "x*", "xy", "odd, name"]
    image = struct(bytes=STRING, path=STRING)
    table = numbered(*[(name, INT32, [1]) for name in names], ("image", image, [None]))
    path = write(source / "t.parquet", table)
    expected = {
        "lat_*": "lat_a lat_b",
        "*lat*,id": "lat_a lat_b x_lat id",
        "-id,x*": "-id x*",
        "x**": "x_lat x* xy",
        '-image,-*_*,-"odd, name",--id,-x*': "id xy",
        "-*,image.*": "image.bytes image.path",
        "id,image,-image.bytes,_row": "id image.path _row",
        "$,-*a*,-'id'": "-id x* xy",
        "*.path": "image.path",
    }
    for step, header in expected.items():
        found = cat(f"{path}/select/{step}/table.tsv").decode().splitlines()[0]
        assert found.split("\t") == header.split(), step


def test_file_and_row_are_on_every_table(trips, source, parquetfs):
    own = write(source / "own.parquet", Table(("_row", STRING, ["mine"])))
    views = {
        f"{trips}/where/city=Oslo/select/_file,_row": ["t.parquet\t2"],
        f"{trips}/rows/3-/select/id/where/_row<5/select/$,_row": ["2\t3", "3\t4"],
        f"{source}/_all/select/id/where/id=4/select/_file": ["t.parquet"],
        f"{own}/select/*,_row,_file": ["mine\tmine\town.parquet"],
    }
    check_views(parquetfs, {f"{path}/table.txt": lines(*rows) for path, rows in views.items()})


AMBIGUOUS = {
    "city=Paris,Oslo": ("city={Paris,Oslo}", 'city="Paris,Oslo"'),
    "city!=Paris | Oslo": ("city!={Paris,Oslo}", 'city!="Paris | Oslo"'),
    "city=Paris&&start>1": ("city=Paris/where/start>1", 'city="Paris&&start>1"'),
    "city=a%2Fb|start=2": ("city=a%2Fb/or/start=2", 'city="a%2Fb|start=2"'),
    'city="a","b"': ('city={"a","b"}', 'city="""a"",""b"""'),
    "city='a' OR id=1": ("city='a'/or/id=1", "city=\"'a' OR id=1\""),
    "city=b and c and id>1": ("city=b and c/where/id>1", 'city="b and c and id>1"'),
    "city=NULL": ("city=", 'city="NULL"'),
    "city<>null": ("city!=", 'city<>"null"'),
    "city={a,Null}": ("city=", 'city={a,"Null"}'),
    "city!=rider.home": ("city!=$.rider.home", 'city!="rider.home"'),
}


def test_an_ambiguous_value_is_refused_with_two_ways_that_work(source, cat, cat_error):
    table = write(source / "t.parquet", TRIPS)
    for step, ways in AMBIGUOUS.items():
        message = cat_error(f"{table}/where/{step}/table.csv")
        assert re.search("write where/(.*?) for .*, or where/(.*) for", message).groups() == ways
        cat(*[f"{table}/where/{way}/table.csv" for way in ways])


MISTAKES = {
    "where/start!=end": "write where/start!=$.end for that column",
    "where/start={1,x}": 'position 10: expected a number, found "x"',
    "where/start>{1}": "position 7: a set goes with = or !=",
    "where/city={a,}": "position 9: expected a value",
    'where/city={"a":1}': "position 10: expected , or } (or quotes around a text in braces)",
    "where/city=$.start": '"city" and "$.start" cannot be compared',
    "where/city=$.citty": 'position 8: no column "citty"; the nearest is "city"',
    "where/id=$.grid[]": '"$.grid[]" is a list',
    "where/grid[]=1": '"grid[]" is a list: add []',
    'where/city~"^P"': "double quotes are part of a pattern",
    "where/*!=x": "position 2: expected = or ~",
    "or/id=1": "or/ must come straight after where/",
    "where/id=1/rows/1/or/id=2": "or/ must come straight after where/",
    "select/-citty": 'position 2: no column "citty"; the nearest is "city"',
    "select/id,-city": 'position 5: "city" is not a column, or a struct\'s field, chosen before',
    "select/lat_*": 'no column matches "lat_*"',
    "select/-*": "no column is left",
    "select/items[*].nam": 'no field "nam"',
    "select/*,*" + "/select/*,*" * 15: "more than 100000 columns",
}


def test_mistakes(source, cat_error):
    table = write(source / "t.parquet", TRIPS)
    for path, message in MISTAKES.items():
        assert message in cat_error(f"{table}/{path}/table.csv")
