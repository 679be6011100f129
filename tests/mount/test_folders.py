"""_all/ of plain and Hive-partitioned folders."""

import json
import os

import pytest

from support import delta
from support.datasets import assert_refused, id_lines, ids
from support.deletion_vectors import bitmap, vector
from support.mounts import names, open_sources
from support.program import wait_until
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, logical, struct
from support.tables import write_large
from support.writer import write

TYPELESS = logical("signed", "INT32", "UNKNOWN")


def test_files_come_in_natural_order_and_hidden_names_are_left_out(source, cat):
    shown = ["a-1.pq", "a/b.PARQUET", "bare", "p-002.parq", "p-2.parq", "p-09/x.pq", "p-10.parq"]
    for number, name in enumerate(shown):
        write(source / name, ids(number))
    for name in ["_hidden.parquet", ".hidden.parquet", "_temporary/a.parquet", "other.csv"]:
        write(source / name, ids(-1))
    (source / "README").write_text("no Parquet here")
    assert cat(source / "_all/table.csv") == id_lines(*range(len(shown)))
    assert cat(source / "_all/select/_file/table.txt").decode().split() == shown


def test_columns_merge_by_name_at_every_depth(source, cat):
    write(source / "1.pq", Table(("a", INT32, [1]), ("s", struct(x=INT32), [{"x": 2}])))
    inner = struct(y=STRING, x=DOUBLE)
    second = Table(("s", inner, [{"y": "u", "x": 3}, None]), ("b", STRING, ["v", "w"]))
    write(source / "2.pq", second)
    write(source / "3.pq", Table(("a", STRING, ["007"])))
    assert cat(source / "_all/table.csv") == b"a,s.x,s.y,b\n1,2,,\n,3.0,u,v\n,,,w\n007,,,\n"
    rows = map(json.loads, cat(source / "_all/table.jsonl").splitlines())
    assert [row["s"] for row in rows] == [{"x": 2, "y": None}, {"x": 3, "y": "u"}, None, None]
    assert cat(source / "_all/where/s.x>2/select/b/table.txt") == b"v\n"


def test_values_keep_their_own_text_where_shapes_differ(source, cat):
    first = Table(("s", struct(x=INT32), [{"x": 1}]), ("l", list_of(struct(p=INT32)), [[{"p": 1}]]))
    write(source / "1.pq", first)
    write(source / "2.pq", Table(("s", INT32, [2]), ("l", list_of(struct(q=INT32)), [[{"q": 2}]])))
    assert cat(source / "_all/table.tsv") == b's\tl\n{"x":1}\t[{"p":1}]\n2\t[{"q":2}]\n'
    assert cat(source / "_all/select/l[].q/table.txt") == b"[null]\n[2]\n"


def test_a_column_with_no_type_merges_with_any(source, cat):
    for name in ["1.pq", "3.pq"]:
        write(source / name, Table(("id", INT32, [0]), ("s", TYPELESS, [None])))
    write(source / "2.pq", Table(("id", INT32, [1]), ("s", struct(x=INT32), [{"x": 5}])))
    assert cat(source / "_all/table.csv") == b"id,s.x\n0,\n1,5\n0,\n"


def test_repeated_names_match_in_turn(source, cat):
    write(source / "1.pq", Table(("a", INT32, [1]), ("a", INT32, [2])))
    write(source / "2.pq", Table(*[(name, INT32, [n]) for n, name in enumerate("abaa", 3)]))
    assert cat(source / "_all/table.csv") == b"a,a,b,a\n1,2,,\n3,5,4,6\n"


def test_partition_folders_add_columns(source, cat):
    write(source / "zip=01234/a%20b=x%2Fy+z/k=v.parquet", ids(1))
    write(source / "zip=9/zip=10/a%20b=/f.parquet", ids(2))
    write(source / "zip=__HIVE_DEFAULT_PARTITION__/id=7/f.parquet", ids(3))
    write(source / "zip=x/id=4/f.parquet", Table(("n", INT32, [0])))
    expected = b'id,n,zip,a b\n2,,10,""\n1,,01234,x/y+z\n3,,,\n4,0,x,\n'
    assert cat(source / "_all/table.csv") == expected
    assert cat(source / "_all/where/zip=1234/select/id/table.txt") == b"1\n"
    assert cat(source / "zip=01234/_all/table.csv") == b"id,a b\n1,x/y+z\n"


def test_file_and_row_can_be_selected(source, cat):
    write(source / "d/1.pq", ids(5, 6, 7), group_rows=2)
    write(source / "d/2.pq", ids())
    write(source / "e.pq", ids(8))
    text = cat(source / "_all/where/id>5/select/_file,_row,id/table.csv")
    assert text == b"_file,_row,id\nd/1.pq,2,6\nd/1.pq,3,7\ne.pq,1,8\n"


def test_all_is_listed_where_a_folder_is_plainly_one_table(source, mount):
    for name in ["t.parquet/a.pq", "done/a.pq", "hive/y=1/m=2/a.pq", "plain/k=v.pq"]:
        write(source / name, ids(1))
    (source / "done/_SUCCESS").touch()
    (source / "empty").mkdir()
    m = mount(source)
    folders = ["t.parquet", "done", "hive", "hive/y=1", "plain", "empty"]
    assert [name for name in folders if "_all" in names(m / name)] == folders[:3]


def test_a_folder_with_no_parquet_file_is_not_an_empty_table(source, mount, parquetfs, cat_error):
    (source / "notes.csv").write_text("id\n1\n")
    write(source / "_temporary/a.pq", ids(1))
    assert "no Parquet file" in cat_error(source / "_all")
    for command in ["check", "index"]:
        result = parquetfs.run(command, source)
        assert result.returncode == 1
        assert "no Parquet file" in result.stdout.decode() + result.stderr
    m = mount(source)
    assert_refused(m / "_all", f"{source}: no Parquet file")
    write(source / "a.pq", ids(1))
    wait_until(lambda: "error.txt" not in names(m / "_all"))
    assert (m / "_all/table.csv").read_bytes() == id_lines(1)


def test_links_work_and_loops_end(source, tmp_path, cat):
    write(source / "t/a/1.pq", ids(1))
    write(source / "beside.pq", ids(-1))
    write(tmp_path / "away/2.pq", ids(2))
    links = {"t/b": tmp_path / "away", "t/c.pq": write(tmp_path / "blob", ids(3)), "t/a/up": ".."}
    links |= {"t/top": "..", "t/b/back": source / "t", "t/self": "self", "t/gone": "nowhere"}
    for name, target in links.items():
        (source / name).symlink_to(target)
    os.mkfifo(source / "t/pipe")
    assert cat(source / "t/_all/select/id,_file/table.txt") == b"1\ta/1.pq\n2\tb/2.pq\n3\tc.pq\n"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("bad.parquet", lambda path: path.write_text("not Parquet at all"), "bad.parquet"),
        ("bad.parquet", lambda path: path.touch(), "start its name with _"),
        ("bad.parquet", os.mkfifo, "not a regular file"),
        ("bad.parquet", lambda path: path.symlink_to("nowhere"), "leads to no file"),
        ("year=1", lambda path: path.symlink_to("nowhere"), "leads to no file"),
        (".hoodie", os.mkdir, "Hudi"),
        ("d/" * 201, os.makedirs, "limit of 200"),
    ],
    ids=["text", "empty", "fifo", "dead link", "dead partition", "hudi", "deep"],
)
def test_no_member_is_skipped(source, mount, name, make, cause):
    write(source / "good.parquet", ids(1))
    make(source / name)
    assert_refused(mount(source) / "_all", cause)


def test_lakes_below_are_read_through_their_logs(source, cat):
    write(source / "a.pq", ids(1))
    schema = delta.metadata(delta.field("id", "long"), delta.field("p", "date"), partitions=["p"])
    delta.DeltaTable(source / "b").commit(delta.protocol(), schema)
    lake = delta.DeltaTable(source / "k=1")
    dropped = delta.inline_vector(vector(bitmap([0])), 1)
    lake.write("dead.parquet", ids(-1))
    lake.commit(delta.protocol(), schema, lake.write("x.pq", ids(-2, 2), dropped, p="2024-02-29"))
    write(source / "z.pq", ids(3))
    assert cat(source / "_all/table.csv") == b"id,p,k\n1,,\n2,2024-02-29,1\n3,,\n"
    assert cat(source / "_all/where/id=2/select/_file,_row/table.txt") == b"k=1/x.pq\t2\n"


def bytes_read_by(m, action):
    before = m.status()["bytes_read"]
    action()
    return m.status()["bytes_read"] - before


def test_a_partition_filter_reads_only_its_own_data(source, mount):
    write_large(source / "k=1/large.parquet", 4)
    write(source / "k=2/small.parquet", Table(("n", INT64, [5])))
    m = mount(source)
    view = m / "_all/where/k=2/table.csv"
    assert bytes_read_by(m, view.read_bytes) < (source / "k=1/large.parquet").stat().st_size / 10
    assert view.read_bytes().endswith(b",5,2\n")


def test_adding_a_file_sizes_only_that_file(source, mount):
    write_large(source / "large.parquet", 8)
    m = mount(source, cache="1M")
    view = m / "_all/table.txt"
    first = bytes_read_by(m, view.stat)
    size = view.stat().st_size
    write_large(source / "added.parquet", 1)
    assert bytes_read_by(m, lambda: wait_until(lambda: view.stat().st_size > size)) < first / 2


@pytest.mark.threads
def test_many_files_need_few_descriptors(source, mount):
    for number in range(400):
        write(source / f"k={number // 10}/{number}.parquet", ids(number))
    m = mount(source, cache="1M", threads=4, prefix=["prlimit", "--nofile=64"])
    assert (m / "_all/columns/id.csv").read_bytes() == id_lines(*range(400))
    wait_until(lambda: not open_sources(m, source))


def test_where_compares_by_each_files_own_type(source, cat):
    write(source / "1.pq", Table(("a", INT32, [9, 10])))
    write(source / "2.pq", Table(("a", DOUBLE, [9.25, 9.75])))
    write(source / "3.pq", Table(("a", INT64, [2**40])))
    assert b"float64" in cat(source / "_all/schema.txt")
    assert cat(source / "_all/where/a>9.5/table.txt") == b"10\n9.75\n1099511627776\n"


def test_sheets_and_columns_follow_the_merged_table(source, cat):
    write(source / "t/k=01/1.pq", Table(("a", INT32, [-1])))
    write(source / "t/k=02/2.pq", Table(("a", STRING, ["-x"])))
    assert cat(source / "t/_all/sheets/t.csv") == b"\xef\xbb\xbfa,k\r\n-1,01\r\n'-x,02\r\n"
    assert cat(source / "t/_all/columns/k.jsonl") == b'{"k":"01"}\n{"k":"02"}\n'
