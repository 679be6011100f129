"""Which files of a folder count: by name and content, by Spark's log, and in other tables."""

import gzip
import json
import os
from urllib.parse import quote

import pytest

from support import delta
from support.datasets import assert_refused, id_lines, ids
from support.iceberg import IcebergTable, field
from support.mounts import names
from support.program import wait_until
from support.schema import DOUBLE, INT32, INT64, STRING, Table, decimal, integer, list_of, struct
from support.writer import write

UUID = "01970f4e-7c1a-7d3b-9a41-5e2f6c8d9b10"
PARQUET_NAMES = ["000000_0.gz", "a.PQT", "b.parquet.gzip", "c.parquet.snappy", "data.2024-01-01"]
PARQUET_NAMES += ["e.bin", "part-00000-x.c000", "part-00001-x.c000.snappy"]


def touch(folder, *paths, text=""):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def test_a_file_is_known_by_its_content_where_its_name_does_not_say(source, mount, parquetfs):
    for number, name in enumerate(PARQUET_NAMES):
        write(source / name, ids(number))
    for name in ["x.csv", "x.CSV.gz", "x.parquet.bak", "x.parquet._COPYING_", "x.parquet~"]:
        write(source / name, ids(-1))
    touch(source, "notes.v2", "family", text="PARENT,CHILD")
    touch(source, "empty.c000")
    m = mount(source)
    assert (m / "_all/table.csv").read_bytes() == id_lines(*range(len(PARQUET_NAMES)))
    assert [name for name in names(m.path) if (m / name).is_dir()] == PARQUET_NAMES
    assert names(m / "b.parquet.gzip/sheets") == ["b.csv", "b.xlsx"]

    cut = source / PARQUET_NAMES[-1]
    cut.write_bytes(cut.read_bytes()[:-1])
    for command in ["check", "index"]:
        result = parquetfs.run(command, source)
        assert result.returncode == 1 and cut.name in result.stdout.decode() + result.stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet.gz", gzip.compress(b"PAR1"), "a.parquet.gz"),
        ("a.pqt", b"text", "a.pqt"),
        ("a.c000", b"PAR1 and no more", "a.c000"),
        ("a.c000", b"PARE" + bytes(20) + b"PARE", "encrypted"),
    ],
)
def test_what_may_hold_rows_is_never_left_out(source, cat_error, name, content, cause):
    (source / name).write_bytes(content)
    assert cause in cat_error(source / "_all/table.csv")


def test_partitions_may_start_with_an_underscore_and_flinks_default_is_null(source, cat):
    write(source / "_src=a/k=__DEFAULT_PARTITION__/f.pq", ids(1))
    write(source / "_src=b/k=x/f.pq", ids(2))
    for name in ["_file=c.pq", ".k=d/f.pq"]:
        write(source / name, ids(-1))
    assert cat(source) == b"id,_src,k\n1,a,\n2,b,x\n"


def test_the_schema_names_what_was_left_out(source, cat):
    def remark():
        return cat(source / "_all/rows/1/schema.txt").decode().splitlines()[1]

    write(source / "k=1/a.pq", ids(1))
    assert remark() == ""
    touch(source, "k=1/notes\n.txt")
    assert remark() == r"1 file left out: k=1/notes\x0a.txt"
    touch(source, "_SUCCESS", "k=1/.a.pq.crc", "z10.csv", "z9", "_temporary/0/b.pq")
    first = r"_temporary/, k=1/notes\x0a.txt, z9, z10.csv, _SUCCESS, ..."
    assert remark() == f"5 files and 1 folder left out: {first}"


def test_removing_a_file_moves_the_time(source, mount):
    for name in ["k=1/a.pq", "k=1/b.pq"]:
        write(source / name, ids(1))
    for path in [source, *source.rglob("*")]:
        os.utime(path, (1000, 1000))
    view = mount(source) / "_all/table.csv"
    assert view.stat().st_mtime == 1000
    (source / "k=1/b.pq").unlink()
    wait_until(lambda: view.stat().st_mtime > 1000)
    assert view.read_bytes() == b"id,k\n1,1\n"


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (INT64, DOUBLE, "float64"),
        (INT32, integer(32, False), "int64"),
        (INT64, integer(64, False), "decimal(20, 0)"),
        (decimal(9, 2), INT32, "decimal(12, 2)"),
        (decimal(9, 2), decimal(5, 4), "decimal(11, 4)"),
    ],
)
def test_numbers_of_two_types_make_a_number_column(source, cat, first, second, merged):
    write(source / "1.pq", Table(("a", first, [1])))
    write(source / "2.pq", Table(("a", second, [2])))
    assert json.loads(cat(source / "_all/metadata.json"))["columns"][0]["type"] == merged


def test_names_in_another_case_are_one_column_unless_a_file_has_both(source, cat):
    def row(**cells):
        return Table(*[(name, INT32, [value]) for name, value in cells.items()])

    write(source / "1.pq", Table(*row(Id=1, x=2).columns, ("S", struct(a=INT32), [{"a": 3}])))
    write(source / "2.pq", Table(*row(ID=4, X=5).columns, ("s", struct(A=INT32), [{"A": 6}])))
    write(source / "3.pq", row(X=7, x=8))
    assert cat(source / "_all/table.csv") == b"Id,x,S.a,X\n1,2,3,\n4,,6,5\n,8,,7\n"
    text = cat(source / "_all/where/S.a=6/select/Id,S/table.jsonl")
    assert text == b'{"Id":4,"S":{"a":6}}\n'


def test_a_key_in_another_case_is_one_column_unless_its_file_has_the_name(source, cat):
    write(source / "t/K=1/a.pq", ids(1))
    write(source / "t/k=2/a.pq", ids(2))
    assert cat(source / "t") == b"id,K\n1,1\n2,2\n"
    write(source / "u/ID=x/a.pq", ids(1))
    assert cat(source / "u") == b"id,ID\n1,x\n"


def test_structs_in_a_list_keep_their_spelling(source, cat):
    for name in "Aa":
        write(
            source / f"{name}.pq", Table(("l", list_of(struct(**{name: STRING})), [[{name: "v"}]]))
        )
    assert cat(source / "_all/select/l[].a/table.txt") == b'[null]\n["v"]\n'


def commit_batch(folder, name, *files, action="add", version="v1"):
    entries = [{"path": f"s3a://old/day=1/{quote(file)}", "action": action} for file in files]
    touch(folder, f"_spark_metadata/{name}", text="\n".join([version, *map(json.dumps, entries)]))


def test_only_what_a_stream_committed_counts(source, mount, cat):
    files = ["p=a%20b/0.c000", "p=c/0.c000", "p=c/1.c000", "p=c/dead.pq", "p=c/withdrawn.pq"]
    for number, name in enumerate(files):
        write(source / name, ids(number))
    touch(source, "p=c/unfinished.parquet", "_spark_metadata/.12.x.tmp")
    commit_batch(source, "8", files[3])
    commit_batch(source, "9.compact", files[0], files[1], files[4])
    commit_batch(source, "10", files[4], action="delete")
    m = mount(source)
    assert (m / "_all/table.csv").read_bytes() == b"id,p\n0,a b\n1,c\n"
    assert b"4 files left out: p=c/1.c000, p=c/dead.pq" in (m / "_all/schema.txt").read_bytes()
    assert (m / "p=c/dead.pq/table.csv").read_bytes() == id_lines(3)
    commit_batch(source, "11", files[2])
    wait_until(lambda: (m / "p=c/_all/table.csv").read_bytes() == id_lines(1, 2))
    assert cat(source / "_all/select/id/table.csv") == id_lines(0, 1, 2)

    write(source / "export/k=1/a.pq", ids(9))
    assert cat(source / "export/k=1/_all") == id_lines(9)
    (source / files[0]).unlink()
    assert cat(source / "p=c/_all/table.csv") == id_lines(1, 2)


@pytest.mark.parametrize(
    ("name", "file", "version", "cause"),
    [
        ("2", "a.pq", "v1", "_spark_metadata/1: Spark's log needs this batch"),
        ("1", "gone.pq", "v1", "gone.pq, which is missing"),
        ("1", "a.pq", "v10", "not version 1"),
        ("1", "a.pq", "v1\n{", "not valid JSON"),
    ],
)
def test_a_damaged_stream_is_refused(source, mount, name, file, version, cause):
    write(source / "t/a.pq", ids(1))
    commit_batch(source / "t", "0")
    commit_batch(source / "t", name, file, version=version)
    assert_refused(mount(source) / "_all", cause)


def test_only_what_databricks_committed_counts(source, mount, cat):
    def commit(job, added, removed=()):
        touch(
            source, f"p=1/_committed_{job}", text=json.dumps({"added": added, "removed": removed})
        )

    jobs = {"unmarked": 1, "replaced": 2, "live": 22, "retried": 22, "unfinished": 3}
    files = {role: f"part-0-tid-{job}-{role}.c000.snappy.parquet" for role, job in jobs.items()}
    for number, name in enumerate([*files.values(), "plain.parquet"]):
        write(source / "p=1" / name, ids(number))
    touch(source / "p=1", "_started_22", "_started_3", "_committed_notes", "_committed_vacuum5")
    commit(2, [files["replaced"]])
    commit(22, [files["live"]], [files["replaced"], "plain.parquet", "vacuumed.parquet"])
    m = mount(source)
    assert cat(source / "_all/select/id") == id_lines(0, 2)
    assert (m / "p=1/_all/table.csv").read_bytes() == id_lines(0, 2)
    commit(3, [files["unfinished"]])
    wait_until(lambda: (m / "p=1/_all/table.csv").read_bytes() == id_lines(0, 4, 2))


@pytest.mark.parametrize("text", ["", '{"added":["a.pq"', '{"added":[]}'])
def test_a_damaged_commit_marker_is_refused(source, mount, text):
    write(source / "a.pq", ids(1))
    touch(source, "_committed_1", text=text)
    assert_refused(mount(source) / "_all", "_committed_1: Databricks' commit marker")


FOREIGN_TABLES = [
    ("Hudi", "p=1/a.parquet", [".hoodie/hoodie.properties"]),
    ("Paimon", "p=1/bucket-0/data-0.parquet", ["schema/schema-0", "snapshot/snapshot-7"]),
    ("Paimon", "bucket-0/a.parquet", ["schema/schema-0", "manifest/manifest-x-0"]),
    ("Paimon", "b/a.pq", ["schema/schema-0", "snapshot/snapshot-1", "metadata/v1.metadata.json"]),
    ("DuckLake", f"main/t/ducklake-{UUID}.parquet", []),
    ("Hive", "p=1/base_0000002/000000_0", []),
    ("Hive", "base_12345678_v0000031/000000_0", []),
    ("Hive", "delta_0000001_0000004/sub/000000_0", []),
    ("Hive", "delta_10000001_10000001_0000/000000_0", []),
    ("Iceberg", f"elsewhere/00000-3-{UUID}-0-00001.parquet", []),
]


@pytest.mark.parametrize(("owner", "data", "marks"), FOREIGN_TABLES)
def test_a_layout_that_we_do_not_read_is_refused(source, mount, cat_error, owner, data, marks):
    inner = write(source / "t" / data, ids(1)).parent
    touch(source / "t", *marks)
    m = mount(source)
    assert_refused(m / "_all", owner)
    assert (m / "t" / data / "table.csv").read_bytes() == id_lines(1)
    for folder in [source / "t", inner]:
        assert owner in cat_error(folder / "_all/table.csv")


def test_iceberg_metadata_in_another_folder_is_refused(source, cat, cat_error):
    lake = IcebergTable(source, field(1, "id", "long"))
    lake.commit(lake.write("data/a.pq", ids(1)))
    (source / "meta").mkdir()
    lake.save("../meta/v1.metadata.json")
    assert cat(source) == id_lines(1)
    lake.save("../meta/v2.metadata.json")
    assert "Iceberg table's newest metadata is in meta/" in cat_error(source)
    (source / "metadata").rename(source / "old")
    assert "Iceberg table whose metadata is not in" in cat_error(source / "_all")


def test_ordinary_folders_are_not_taken_for_tables(source, cat):
    folders = ["base_1", "base_20240101", "delta_1_2", "delta_20240101_20240102", "manifest"]
    files = [f"{name}/a.pq" for name in [*folders, "metadata", "schema", "snapshot/snapshot-2"]]
    files = ["00000-0-export.pq", *files, "x/ducklake-export.pq"]
    for number, name in enumerate(files):
        write(source / name, ids(number))
    touch(source, "schema/schema-1.json", "snapshot/snapshot-1", "manifest/manifest-1.csv")
    touch(source, "metadata/v1.metadata.json", "x/a.pq.metadata.json", text='{"owner": "me"}')
    assert cat(source / "_all/table.csv") == id_lines(*range(len(files)))
    assert cat(source / "metadata/_all/table.csv") == id_lines(files.index("metadata/a.pq"))


@pytest.mark.parametrize("owner", ["Delta", "Iceberg"])
def test_a_folder_inside_a_lake_is_refused(source, tmp_path, mount, cat_error, owner):
    table = tmp_path / "table"
    if owner == "Delta":
        delta.DeltaTable(table)
    else:
        IcebergTable(table, field(1, "id", "long")).save()
    inner = write(table / "data/k=1/dead.pq", ids(1)).parent
    m = mount(inner)
    assert_refused(m / "_all", owner, f"read {table}/_all")
    assert (m / "dead.pq/table.csv").read_bytes() == id_lines(1)
    (source / "link").symlink_to(inner)
    assert owner in cat_error(source / "_all")


def test_tiny_files_do_not_flood_the_index(source, parquetfs):
    write(source / "0.pq", ids(1))
    assert parquetfs.cat(source / "_all") == id_lines(1)
    assert not parquetfs.cache_home.exists()
    assert parquetfs.run("index", source / "_all").returncode == 0
    assert any(path.is_file() for path in parquetfs.cache_home.rglob("*"))
