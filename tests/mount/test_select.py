"""The selector language, and rows/."""

import errno
import os
import subprocess

import pytest

from support.mounts import assert_fails, write_endless
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, map_of, required, struct
from support.steps import check_views, numbered
from support.tables import SMALL
from support.writer import write

ITEM = struct(name=STRING, price=DOUBLE)
TEA, JAM = {"name": "tea", "price": 2.5}, {"name": "jam", "price": None}
NESTED = numbered(
    ("rider", struct(name=STRING, age=INT32), [{"name": "Ana", "age": 30}, None]),
    ("items", list_of(ITEM), [[TEA, None, JAM], []]),
    ("tags", map_of(STRING, INT32), [[("a", 1), ("x.y", 2), ("a", 3)], None]),
    ("codes", map_of(INT32, STRING), [{-7: "low"}, {7: "high"}]),
    ("odd, name", INT32, [1, 2]),
    ("Sepal.Length", INT32, [3, 4]),
    ("rider.age", INT32, [5, 6]),
    ("price [USD]", INT32, [7, 8]),
    ("$5/day", INT32, [9, 10]),
)


def lines(*rows):
    return "".join(row + "\n" for row in rows).encode()


def test_selectors(source, parquetfs):
    table = write(source / "t.parquet", NESTED)
    expected = {
        "rider.name,id,id": ("rider.name\tid\tid", "Ana\t0\t0", "\t1\t1"),
        "who=rider": ("who.name\twho.age", "Ana\t30", "\t"),
        "items[].price": ("items[].price", "[2.5,null,null]", "[]"),
        "$.items[*].name": ("$.items[*].name", '["tea",null,"jam"]', "[]"),
        "items[0]": ("items[0].name\titems[0].price", "tea\t2.5", "\t"),
        "items[-1].name,items[3].name": ("items[-1].name\titems[3].name", "jam\t", "\t"),
        'tags.a,b=tags."x.y",tags.z': ("tags.a\tb\ttags.z", "3\t2\t", "\t\t"),
        "codes[-7],codes.7": ("codes[-7]\tcodes.7", "low\t", "\thigh"),
        '"odd, name","a ""b"""=$id': ('odd, name\ta "b"', "1\t0", "2\t1"),
        "Sepal.Length,price [USD]": ("Sepal.Length\tprice [USD]", "3\t7", "4\t8"),
        'rider.age,"rider.age"': ("rider.age\trider.age", "30\t5", "\t6"),
        "$5%2Fday": ("$5/day", "9", "10"),
        "id/select/$,n=id": ("id\tn", "0\t0", "1\t1"),
        "items[0].name/where/items[0].name=tea": ("items[0].name", "tea"),
        "first=items[0]/select/first.price": ("first.price", "2.5", ""),
    }
    views = {f"{table}/select/{path}/table.tsv": lines(*rows) for path, rows in expected.items()}
    check_views(parquetfs, views)


def test_a_selected_struct_stays_nested_in_json(source, cat):
    table = write(source / "t.parquet", NESTED)
    assert cat(table / "select/rider,rider.name/table.jsonl") == lines(
        '{"rider":{"name":"Ana","age":30},"rider.name":"Ana"}', '{"rider":null,"rider.name":null}'
    )
    assert cat(table / "columns/rider.name.jsonl") == lines(
        '{"rider.name":"Ana"}', '{"rider.name":null}'
    )


@pytest.mark.parametrize("path", ["items[].price", "items[2].price", "a=items[0]/select/a.price"])
def test_only_the_selected_leaves_are_read(source, cat, cat_error, path):
    def break_names(page):
        if page.column.endswith("name"):
            page.body = bytes(len(page.body))

    table = write(source / "t.parquet", NESTED, checksums=True, edit_page=break_names)
    assert "checksum" in cat_error(table / "select/items/table.csv")
    sound = write(source / "sound.parquet", NESTED)
    assert cat(table / f"select/{path}/table.csv") == cat(sound / f"select/{path}/table.csv")


def test_each_file_of_a_folder_is_read_by_its_own_fields(source, parquetfs):
    reordered = struct(size=INT32, price=INT64)
    write(source / "k=1/a.parquet", Table(("items", list_of(ITEM), [[TEA]])))
    write(source / "k=2/b.parquet", Table(("items", list_of(reordered), [[{"price": 3}]])))
    write(source / "k=3/c.parquet", Table(("other", INT32, [1, 2])))
    expected = {
        "select/items[].price,items[].name": ('[2.5]\t["tea"]', "[3]\t[null]", "\t", "\t"),
        "select/items[0]": ("tea\t2.5\t", "\t3\t", "\t\t", "\t\t"),
        "where/items[0].price>2.7/select/_file": ("k=2/b.parquet",),
        "where/items[0].price=/select/k,_row": ("3\t1", "3\t2"),
        "where/_row>1.5/select/$,_row": ("\t2\t3\t2",),
        "where/_file~b.parquet$/select/k": ("2",),
    }
    views = {f"{source}/_all/{path}/table.txt": lines(*rows) for path, rows in expected.items()}
    check_views(parquetfs, views)


def test_rows(source, parquetfs):
    table = write(source / "t.parquet", Table(("n", INT32, range(1, 11))), group_rows=4)
    expected = {
        "2-4": [2, 3, 4],
        "7": [7],
        "9-": [9, 10],
        "-2": [9, 10],
        "-0": [],
        "-99": range(1, 11),
        "11-": [],
        "10-99999999999999999999999": [10],
        "3-8/rows/-3/rows/2-": [7, 8],
    }
    views = {
        f"{table}/rows/{path}/table.csv": lines("n", *map(str, n)) for path, n in expected.items()
    }
    check_views(parquetfs, views)


@pytest.mark.threads
def test_rows_are_counted_across_stretches_and_files(source, parquetfs):
    pattern = Table(("n", required(INT32), range(1000)))
    for name in "abc":
        write(source / f"{name}.parquet", pattern, dictionary=True, repeat=150)
    kept = [f"{name}.parquet\t{row + 1}" for name in "abc" for row in range(7, 150_000, 1000)]
    expected = {"66-67": kept[65:67], "140-320": kept[139:320], "-170": kept[-170:], "451-": []}
    views = {
        f"{source}/_all/where/n=7/rows/{path}/select/_file,_row/table.txt": lines(*rows)
        for path, rows in expected.items()
    }
    check_views(parquetfs, views)


@pytest.mark.parametrize(
    "path", ["rows/20000000000-20000000001", "where/n>0/rows/3-4", "where/n>0/rows/-2"]
)
def test_a_slice_of_a_huge_table_sizes_nothing_else(source, mount, path):
    write_endless(source / "t.parquet")
    view = mount(source) / "t.parquet" / path / "table.csv"
    assert view.stat().st_size == len("n\n1234567\n1234567\n")
    assert view.read_text() == "n\n1234567\n1234567\n"


@pytest.mark.threads
def test_a_count_of_rows_can_be_given_up(source, mount):
    write_endless(source / "t.parquet")
    m = mount(source)
    view = m / "t.parquet/where/n>0/rows/20000000000-/table.csv"
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run(["head", view], timeout=0.3, capture_output=True)
    assert (m / "t.parquet/rows/1/table.csv").read_text() == "n\n1234567\n"


def test_walks_end_below_a_step(source, mount):
    write(source / "t.parquet", SMALL)
    folder = mount(source) / "t.parquet/where/fare>=100/select/city,fare"
    found = subprocess.check_output(["find", "-L", ".", "-name", "*.csv"], cwd=folder, text=True)
    assert sorted(found.split()) == [
        "./columns/city.csv",
        "./columns/fare.csv",
        "./sheets/t.csv",
        "./summary.csv",
        "./table.csv",
    ]
    subprocess.run(["du", "-s", folder], check=True, capture_output=True)
    assert_fails(errno.ENOENT, os.stat, folder / "select/id/table.csv")


MISTAKES = {
    "rows/x": 'position 1: expected a range such as 1-1000, 5000- or -10, found "x"',
    "rows/0-5": "position 1: expected 1 or more",
    "rows/5-3": "position 3: expected a last row that is not before the first",
    "rows/1:5": 'position 2: expected - or the end of the step, found ":5"',
    "rows/1-5,7": 'position 4: expected the end of the step, found ",7"',
    "rows/-": "position 2: expected a number of rows, found the end",
    "select/id,RIDRE": 'position 4: no column "RIDRE"; the nearest is "rider"',
    "select/é=id,ittems[0]": 'position 6: no column "ittems"; the nearest is "items"',
    "select/rider.nam": 'position 7: no field "nam"; the nearest is "name"',
    "select/Sepal.Lenght": 'no column "Sepal.Lenght"; the nearest is "Sepal.Length"',
    "select/id,": "position 4: expected a column's name, found the end",
    "select/items.price": 'position 6: expected [] or an index, as "items" is a list',
    "select/items[x]": 'position 7: expected an index or ], found "x]"',
    "select/items[1": "position 8: expected ], found the end",
    "select/tags[]": "position 6: expected a key in quotes, as this is a map and not a list",
    "select/id.x": 'position 3: expected the selector\'s end, as "id" has no fields',
    'select/"odd': "position 1: expected a closing quote",
    "select/x=$": "position 1: $ is every column",
    "select/$,$": "position 3: $ is every column: give it once",
    "where/id": "position 3: expected one of = != < <= > >= ~ !~, found the end",
    "where/di=1": 'position 1: no column "di"; the nearest is "id"',
    "where/id>": "position 4: expected a value, found the end",
    "where/id>=ten": 'position 5: expected a number, found "ten"',
    "where/items[0].price<nan": "position 16: expected a number that can be ordered",
    "where/rider=Ana": 'expected a single value, but "rider" is a struct',
    "where/items>1": 'expected a single value, but "items" is a list: add []',
    "where/rider.name~a(b": "position 15: expected )",
    "where/rider.name~(a)\\1": "position 16: extended regular expressions have no back-references",
    "where/rider.name~a{99999}": "position 13: a count may be at most 65535",
}


@pytest.mark.parametrize("path", MISTAKES)
def test_cat_explains_a_mistake(source, cat_error, path):
    message = cat_error(write(source / "t.parquet", NESTED) / path / "table.csv")
    assert MISTAKES[path] in message and message.count("\n") == 1
