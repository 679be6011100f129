"""The four formats, the options that change text, and column files."""

import os
import subprocess

import pytest

from support import schema
from support.oracle import FORMATS
from support.schema import BINARY, INT32, STRING, Table, struct
from support.tables import SMALL
from support.writer import write

AWKWARD = Table(
    ("a,b", STRING, ["", None, 'say "hi"', "tab\tand\\", "two\r\nlines", " x;y "]),
    ("n", INT32, [1, None, 3, 4, 5, 6]),
)


@pytest.fixture
def view(source, mount, cat):
    """The text of a view, which the mount, its size and `parquetfs cat` must agree on."""

    def read(table, name, **options):
        path = write(source / "t.parquet", table)
        mounted = mount(path, **options) / name
        size, text = mounted.stat().st_size, mounted.read_bytes()
        assert (size, cat(path / name, **options)) == (len(text), text)
        return text.decode()

    return read


def test_csv_quotes_only_what_needs_it(view):
    assert view(AWKWARD, "table.csv") == (
        '"a,b",n\n"",1\n,\n"say ""hi""",3\ntab\tand\\,4\n"two\r\nlines",5\n x;y ,6\n'
    )


def test_tsv_and_txt_have_one_line_per_row(view):
    rows = '\t1\n\t\nsay "hi"\t3\ntab\\tand\\\\\t4\ntwo\\r\\nlines\t5\n x;y \t6\n'
    assert view(AWKWARD, "table.tsv") == "a,b\tn\n" + rows
    assert view(AWKWARD, "table.txt") == rows


def test_jsonl_tells_a_null_struct_from_a_struct_of_nulls(view):
    table = Table(("rider", struct(name=STRING, age=INT32), [None, {}]))
    assert view(table, "table.jsonl") == '{"rider":null}\n{"rider":{"name":null,"age":null}}\n'
    assert view(table, "table.csv") == "rider.name,rider.age\n,\n,\n"


def test_json_escapes_only_quotes_backslashes_and_controls(view):
    table = Table(('k"', STRING, ['"\\/\n\r\t\b\f\x1f\x7fé\u2028']))
    expected = r'{"k\"":"\"\\/\n\r\t\b\f\u001f' + '\x7fé\u2028"}\n'
    assert view(table, "table.jsonl") == expected


@pytest.mark.parametrize("extension", FORMATS)
def test_tables_with_nothing_in_them(view, extension):
    header = {"csv": '"a,b",n\n', "tsv": "a,b\tn\n"}.get(extension, "")
    assert view(AWKWARD.take([]), f"table.{extension}") == header
    assert view(Table(), f"table.{extension}") == ""


@pytest.mark.parametrize(
    ("delimiter", "expected"),
    [
        ("comma", 'x,y\n"a;b,c",-1.5\n'),
        ("semicolon", 'x;y\n"a;b,c";-1.5\n'),
        ("pipe", "x|y\na;b,c|-1.5\n"),
        ("\t", "x\ty\na;b,c\t-1.5\n"),
        ("§", "x§y\na;b,c§-1.5\n"),
        (".", 'x.y\na;b,c."-1.5"\n'),
    ],
)
def test_delimiter(view, delimiter, expected):
    table = Table(("x", STRING, ["a;b,c"]), ("y", schema.DOUBLE, [-1.5]))
    assert view(table, "table.csv", delimiter=delimiter) == expected


def test_csv_quotes_nested_values_only_where_it_must(view):
    table = Table(
        ("n", schema.list_of(schema.DOUBLE), [[], [1.5, 2.0], [float("nan")]]),
        ("s", schema.list_of(struct([('"', STRING)])), [[None], [{'"': 'a"\n'}], None]),
    )
    rest = ['"[{""\\"""":""a\\""\\n""}]"', '"[""nan""]"']
    assert view(table, "table.csv") == f'n,s\n[],[null]\n"[1.5,2.0]",{rest[0]}\n{rest[1]},\n'
    assert view(table, "table.csv", delimiter=";", null="[]") == (
        f'n;s\n"[]";[null]\n[1.5,2.0];{rest[0]}\n{rest[1]};[]\n'
    )


def test_null_text_leaves_json_alone(view):
    table = Table(("x", STRING, [None]), ("y", schema.list_of(INT32), [[None]]))
    assert view(table, "table.csv", null="NA") == "x,y\nNA,[null]\n"
    assert view(table, "table.txt", null="NA") == "NA\t[null]\n"
    assert view(table, "columns/x.csv", null="NA") == "x\nNA\n"
    assert view(table, "table.jsonl", null="NA") == '{"x":null,"y":[null]}\n'


def test_csv_quotes_a_value_that_reads_like_the_null_text(view):
    table = Table(("country", STRING, ["NA", None]))
    assert view(table, "table.csv", null="NA") == 'country\n"NA"\nNA\n'


def test_noheader(view):
    assert view(SMALL, "columns/id.csv", noheader=True) == "1\n2\n3\n"
    assert view(SMALL, "columns/id.tsv", noheader=True) == "1\n2\n3\n"


def test_tz_moves_instants_and_no_local_times(view):
    clocks_go_forward = 1_711_846_800_000
    moments = [clocks_go_forward - 1000, clocks_go_forward]
    table = Table(
        ("utc", schema.timestamp("MILLIS", utc=True), moments),
        ("local", schema.timestamp("MILLIS"), moments),
    )
    assert view(table, "table.txt", tz="Europe/Paris") == (
        "2024-03-31 01:59:59+01:00\t2024-03-31 00:59:59\n"
        "2024-03-31 03:00:00+02:00\t2024-03-31 01:00:00\n"
    )


@pytest.mark.parametrize(("binary", "text"), [("hex", "00ff"), ("base64", "AP8=")])
def test_binary_changes_byte_arrays_and_no_strings(view, binary, text):
    table = Table(("bytes", BINARY, [b"\0\xff"]), ("text", STRING, ["hi"]))
    assert view(table, "table.txt", binary=binary) == f"{text}\thi\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [("delimiter", "ab"), ("delimiter", '"'), ("tz", "Mars/Olympus"), ("binary", "octal")],
)
def test_a_wrong_option_is_refused_in_one_line(source, cat_error, name, value):
    message = cat_error(write(source / "t.parquet", SMALL), **{name: value})
    assert message.count("\n") == 1
    assert name in message or value in message


def test_column_names_become_safe_file_names(source, mount):
    files = {
        "a/b": "a%2Fb.csv",
        "100%": "100%25.csv",
        ".hidden": "%2Ehidden.csv",
        "new\nline": "new%0Aline.csv",
        "": "~5.csv",
        "Name": "Name.csv",
        "name": "name~7.csv",
        "é b.c": "é b.c.csv",
    }
    table = Table(*[(name, INT32, [position]) for position, name in enumerate(files)])
    columns = mount(write(source / "t.parquet", table)) / "columns"
    assert sorted(os.listdir(columns)) == sorted(files.values())
    for position, file in enumerate(files.values()):
        assert (columns / file).read_text().endswith(f"\n{position}\n")
    assert (columns / "name~7.csv").read_text() == "name\n6\n"


def test_long_and_repeated_names_stay_whole_in_headers(source, mount):
    name = "é" * 200
    root = mount(write(source / "t.parquet", Table((name, INT32, [1]), (name, INT32, [2]))))
    assert (root / "table.csv").read_text() == f"{name},{name}\n1,2\n"
    first, second = sorted((root / "columns").iterdir())
    assert first.name.endswith("é~1.csv") and second.name.endswith("é~2.csv")
    assert second.with_suffix(".jsonl").read_text() == f'{{"{name}":2}}\n'


def test_pasted_columns_are_the_table(source, mount):
    root = mount(
        write(source / "t.parquet", Table(*SMALL.columns, *AWKWARD.take([1, 3, 4]).columns))
    )
    names = (root / "table.tsv").read_text().split("\n")[0].split("\t")
    pasted = subprocess.check_output(["paste", *[root / f"columns/{name}.txt" for name in names]])
    assert pasted == (root / "table.txt").read_bytes()


@pytest.mark.parametrize("extension", FORMATS)
def test_grep_never_sees_a_binary_file(source, mount, extension):
    every_byte = [bytes([byte]) + b" needle" for byte in range(256)]
    table = Table(
        ("bad \0 name", STRING, every_byte),
        ("bytes", BINARY, every_byte),
        ("list", schema.list_of(STRING), [[value] for value in every_byte]),
    )
    path = mount(write(source / "t.parquet", table)) / f"table.{extension}"
    found = subprocess.run(
        ["grep", "", path], env=os.environ | {"LC_ALL": "C.UTF-8"}, capture_output=True, check=True
    )
    assert (found.stdout, found.stderr) == (path.read_bytes(), b"")
