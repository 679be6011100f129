"""Delta Lake tables: what they show, and what is refused."""

import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.datasets import assert_refused, id_lines, ids
from support.deletion_vectors import bitmap, framed, run_bitmap, vector
from support.delta import (
    DeltaTable,
    add,
    descriptor,
    field,
    inline_vector,
    metadata,
    protocol,
    remove,
    struct_type,
    z85,
)
from support.mounts import names
from support.program import wait_until
from support.schema import (
    BINARY,
    DATE,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    INT96,
    STRING,
    Table,
    annotated,
    decimal,
    list_of,
    map_of,
    struct,
)
from support.writer import write

ID = field("id", "long")
START = [protocol("deletionVectors"), metadata(ID)]


@pytest.fixture
def lake(source):
    return DeltaTable(source)


@pytest.fixture
def refused(source, mount):
    return lambda *causes: assert_refused(mount(source) / "_all", *causes)


def deleting(*positions):
    return inline_vector(vector(bitmap(positions)), len(positions))


def test_every_version_can_be_read(lake, mount):
    first, second = lake.write("a b+%.parquet", ids(1, 2)), lake.write("c.parquet", ids(3))
    path = first["add"]["path"]
    lake.commit({"commitInfo": {"timestamp": 1500, "operation": 'say "a,b"'}}, *START, first)
    os.utime(lake.commit(second, remove(path), {"cdc": {"path": "gone"}}), ns=(0, 2 * 10**9))
    info = {"timestamp": 1, "inCommitTimestamp": 3000, "operation": "RESTORE"}
    lake.commit(first, {"commitInfo": info})
    m = mount(lake.folder)
    assert names(m.path) == ["_all", "_versions"]
    assert names(m / "_versions") == ["0", "1", "2", "history.csv"]
    assert (m / "_versions/history.csv").read_text() == (
        "version,timestamp,operation,current\n"
        '0,1970-01-01 00:00:01.5+00:00,"say ""a,b""",false\n'
        "1,1970-01-01 00:00:02+00:00,,false\n"
        "2,1970-01-01 00:00:03+00:00,RESTORE,true\n"
    )
    for version, rows in enumerate([[1, 2], [3], [1, 2, 3]]):
        assert (m / f"_versions/{version}/table.csv").read_bytes() == id_lines(*rows)
    assert (m / "_all/table.csv").read_bytes() == id_lines(1, 2, 3)
    assert "version 2" in (m / "_all/schema.txt").read_text()
    for name in ["_versions/3", "_versions/-1", "_versions/01", "_versions/x", "c.parquet"]:
        assert not (m / name).exists()


def test_a_new_commit_shows_and_an_open_file_keeps_its_version(lake, mount):
    lake.commit(*START, lake.write("a.parquet", ids(1)))
    m = mount(lake.folder)
    with (m / "_all/table.csv").open("rb") as opened:
        lake.commit(remove("a.parquet"), lake.write("b.parquet", ids(2, 3)))
        time.sleep(2)
        assert (m / "_all/table.csv").read_bytes() == id_lines(2, 3)
        assert opened.read() == id_lines(1)


def test_a_table_that_is_being_copied_reads_once_it_is_whole(lake, mount):
    lake.commit(*START, add("late.parquet"))
    m = mount(lake.folder)
    assert_refused(m / "_all", "late.parquet", "missing")
    write(lake.folder / ".late", ids(1)).rename(lake.folder / "late.parquet")
    wait_until(lambda: not (m / "_all/error.txt").exists())
    assert (m / "_all/table.csv").read_bytes() == id_lines(1)


def test_absolute_and_relative_paths_name_the_same_file(lake, cat):
    lake.commit(*START, lake.write("a.parquet", ids(1)))
    write(lake.folder / "b.parquet", ids(2))
    lake.commit(remove(f"file://{lake.folder}/%61.parquet"), add(f"file:{lake.folder}/b.parquet"))
    assert cat(lake.all / "table.csv") == id_lines(2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_commit_replaces_a_vector_in_either_order(lake, cat, order):
    lake.commit(*START, lake.write("a.pq", ids(0, 1, 2), deleting(0)))
    lake.commit(*[remove("a.pq", deleting(0)), add("a.pq", deleting(0, 2))][::order])
    lake.commit(remove("a.pq"))  # another logical file, long gone
    assert cat(lake.all / "table.csv") == id_lines(1)


def test_vectors_of_every_storage_and_container(lake, mount):
    count, rng = 70_000, random.Random(1)
    scattered = sorted(rng.sample(range(count), 7000))
    stored, _ = lake.write_vector(vector(bitmap(scattered)), len(scattered), prefix="ab")
    run = vector(run_bitmap(60, 70))
    _, path = lake.write_vector(run, 70)
    write(lake.folder / "1.pq", ids(*range(10_000)), page_rows=999, repeat=7)
    absolute = descriptor("p", f"file:{path}", run, 70, offset=1)
    lake.commit(*START, add("1.pq", stored), lake.write("2.pq", ids(*range(200)), absolute))
    lake.commit(lake.write("3.pq", ids(0, 1), deleting(0, 1)))

    kept = [row % 10_000 for row in sorted(set(range(count)) - set(scattered))]
    kept += [*range(60), *range(130, 200)]
    m = mount(lake.folder, cache="1M")
    assert (m / "_all/table.csv").read_bytes() == id_lines(*kept)
    assert (m / "_all/rows/60000-60002/table.csv").read_bytes() == id_lines(*kept[59_999:60_002])
    assert (m / "_all/rows/-1/select/_row/table.txt").read_bytes() == b"200\n"


def test_partition_values_are_read_by_type(lake, cat):
    cases = {
        "string": ("null", "null"),
        "integer": ("", ""),
        "long": (None, ""),
        "double": ("1.0E10", "10000000000.0"),
        "float": ("-Infinity", "-inf"),
        "decimal(20,8)": ("-1E-7", "-0.00000010"),
        "boolean": ("true", "true"),
        "timestamp": ("1970-01-01T00:00:01.5Z", "1970-01-01 00:00:01.5+00:00"),
        "timestamp_ntz": ("1969-12-31 23:59:59", "1969-12-31 23:59:59"),
        "binary": ("a\0", "a\\x00"),
    }
    schema = metadata(*[field(name, name) for name in cases], ID, partitions=list(cases)[::-1])
    table = Table(("id", INT64, [1]), ("string", STRING, ["not this"]))
    values = {name: text for name, (text, _) in cases.items()}
    lake.commit(protocol(), schema, lake.write("string=nor this/a.pq", table, **values))
    row = cat(lake.all / "table.csv").decode().splitlines()[1]
    assert row.split(",") == [*(text for _, text in cases.values()), "1"]


@pytest.mark.parametrize(
    ("rules", "mapping", "expected"),
    [
        (protocol("columnMapping"), "name", b"1,\n"),
        (protocol(version=2), "id", b"2,\n"),
        (protocol("columnMapping"), "none", b"3,\n"),
        (protocol(version=1), "name", b"3,\n"),
    ],
)
def test_column_mapping_reaches_nested_fields(lake, cat, rules, mapping, expected):
    inner = struct_type(
        field("x", "long", physicalName="p", id=2), field("y", "long", physicalName="q", id=9)
    )
    members = struct(p=annotated(INT64, field_id=5), r=annotated(INT64, field_id=2), X=INT64)
    table = Table(("s", annotated(members, field_id=1), [{"p": 1, "r": 2, "X": 3}]))
    schema = metadata(field("s", inner, physicalName="s", id=1), mapping=mapping)
    lake.commit(rules, schema, lake.write("a.pq", table))
    assert cat(lake.all / "table.csv") == b"s.x,s.y\n" + expected


@pytest.mark.parametrize("dictionary", [False, True])
def test_old_files_are_read_as_the_schema_says(lake, cat, dictionary):
    doubles = {"type": "array", "elementType": "double"}
    decimals = {"type": "map", "keyType": "string", "valueType": "decimal(12,1)"}
    cases = [
        ("double", FLOAT, 3.4, "3.4000000953674316"),
        ("double", INT32, -7, "-7.0"),
        ("long", INT32, -7, "-7"),
        ("decimal(38,4)", decimal(20, 2), -(10**19), "-100000000000000000.0000"),
        ("decimal(22,2)", INT64, -(2**63), "-9223372036854775808.00"),
        ("timestamp_ntz", DATE, -1, "1969-12-31 00:00:00"),
        ("timestamp", INT96, 1000, "1970-01-01 00:00:00.000001+00:00"),
        ("string", BINARY, "a\x01", "a\x01"),
        ("void", INT32, None, ""),
        (doubles, list_of(FLOAT), [0.1, None], "[0.10000000149011612,null]"),
        (decimals, map_of(STRING, INT32), {"k": 2}, '{"k":2.0}'),
        ({"type": "udt", "sqlType": doubles}, list_of(DOUBLE), [1], "[1.0]"),
        (
            "variant",
            struct(value=BINARY, metadata=BINARY),
            {"value": b"\x0c\x2a", "metadata": b"\x01\0\0"},
            "42",
        ),
    ]
    columns = [(f"c{i}", stored, [value, None]) for i, (_, stored, value, _) in enumerate(cases)]
    write(lake.folder / "a.pq", Table(*columns), dictionary=dictionary)
    schema = metadata(*[field(f"c{i}", case[0]) for i, case in enumerate(cases)])
    lake.commit(protocol("typeWidening", "variantType"), schema, add("a.pq"))
    rows = [line.split("\t") for line in cat(lake.all / "table.txt").decode().splitlines()]
    assert rows == [[case[-1] for case in cases], [""] * len(cases)]
    assert cat(lake.all / "where/c0>3.4/where/c2<5000000000/select/c1/table.txt") == b"-7.0\n"


def test_the_newest_complete_checkpoint_is_the_start(lake, cat, cat_error):
    one, two, three = (lake.write(f"{n}.pq", ids(n, -n), deleting(1)) for n in [1, 2, 3])
    lake.commits = 6
    lake.write_actions(f"{5:020}.checkpoint.{1:010}.{2:010}.parquet", *START, one)
    lake.write_actions(f"{5:020}.checkpoint.{2:010}.{2:010}.parquet", two, remove("1.pq"))
    lake.commit(three)
    lake.write_actions(f"{6:020}.checkpoint.{2:010}.{2:010}.parquet", *START)
    (lake.log / "_last_checkpoint").write_text('{"version": 6')
    assert cat(lake.all / "table.csv") == id_lines(1, 2, 3)
    assert cat(lake.folder / "_versions/5/table.csv") == id_lines(1, 2)
    assert cat(lake.folder / "_versions/history.csv").splitlines()[1] == b"5,,,false"
    assert "no version 4" in cat_error(lake.folder / "_versions/4/table.csv")


def test_sidecars_hold_the_files_of_a_checkpoint(lake, cat, refused):
    sidecar = lake.write_actions("_sidecars/a b.parquet", lake.write("1.pq", ids(1)))
    lake.write_actions(
        f"{3:020}.checkpoint.parquet", *START, {"sidecar": {"path": "a%20b.parquet"}}
    )
    assert cat(lake.all / "table.csv") == id_lines(1)
    sidecar.unlink()
    refused("a b.parquet", "missing")


def changed(old, new):
    return field("id", new, typeChanges=[{"fromType": old, "toType": new}])


REFUSED_ACTIONS = {
    "minReaderVersion is 4": protocol(version=4),
    'feature "newThing"': protocol("newThing"),
    "only its catalog": protocol("catalogManaged"),
    'mode "hash"': metadata(ID, mapping="hash"),
    "physicalName is missing": metadata(ID, mapping="name"),
    "no field ids": metadata(field("id", "long", id=1), mapping="id"),
    'provider is "orc"': metadata(ID, provider="orc"),
    'type "geography"': metadata(field("id", "geography")),
    "from long to double": metadata(changed("long", "double")),
    "from long to decimal(20,2)": metadata(changed("long", "decimal(20,2)")),
    "an integer that cannot be read as the table's string": metadata(field("id", "string")),
    "same id or stored name": metadata(ID, ID),
    "partition column q": metadata(ID, partitions=["q"]),
    'found "x"': metadata(ID, field("p", "date"), partitions=["p"]),
    "gone.pq: the table needs this file": add("gone.pq"),
    "holds a NUL": add("a.pq%00x"),
    "has no path": remove(""),
    "magic number is 7": add("a.pq", inline_vector(vector(bitmap([0]), magic=7), 1)),
    "cardinality is 1, expected 2": add("a.pq", inline_vector(vector(bitmap([0])), 2)),
    "position 2 of a data file with 2 rows": add("a.pq", deleting(2)),
    "bitmap is malformed": add("a.pq", deleting(1, 0)),
    "not valid Z85": add("a.pq", descriptor("i", "~~~~~", b"1234", 1)),
    'storageType "z"': add("a.pq", descriptor("z", "", b"", 1)),
}


@pytest.mark.parametrize("cause", REFUSED_ACTIONS)
def test_an_action_that_we_cannot_follow_is_refused(lake, mount, cause):
    added = lake.write("a.pq", Table(("id", INT64, [1, 2])), p="x")
    lake.commit(protocol("columnMapping"), metadata(ID), added)
    lake.commit(REFUSED_ACTIONS[cause])
    m = mount(lake.folder)
    assert_refused(m / "_all", cause)
    assert (m / "_versions/0/table.csv").read_bytes() == id_lines(1, 2)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (os.unlink, "missing"),
        (lambda path: path.write_text(""), "empty"),
        (lambda path: os.truncate(path, 30), "not valid JSON"),
        (lambda path: (path.unlink(), os.mkfifo(path)), "not a regular file"),
    ],
)
@pytest.mark.parametrize("version", [0, 1])
def test_a_gap_in_the_log_is_refused(lake, refused, version, damage, cause):
    commits = [lake.commit(*START, lake.write(f"{n}.pq", ids(n))) for n in range(3)]
    damage(commits[version])
    refused(commits[version].name, cause)


def test_a_log_that_lost_its_newest_commits_is_refused(lake, refused):
    lake.commit(*START)
    (lake.log / "_last_checkpoint").write_text('{"version": 10}')
    refused("names version 10", f"{1:020}.json")


@pytest.mark.parametrize(("kept", "cause"), [(0, "no metaData"), (1, "no protocol")])
def test_a_log_needs_its_protocol_and_metadata(lake, refused, kept, cause):
    lake.commit(START[kept])
    refused(cause)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (os.unlink, "missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "outside the file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4] + b"oops"), "checksum"),
        (lambda path: path.write_bytes(b"\x01" + framed(b"") + bytes(99)), "length is 0"),
    ],
)
def test_a_damaged_vector_file_is_refused(lake, refused, damage, cause):
    stored, path = lake.write_vector(vector(bitmap([0])), 1)
    lake.commit(*START, lake.write("a.pq", ids(1, 2), stored))
    damage(path)
    refused(path.name, cause)


@pytest.mark.parametrize(
    "path",
    [
        "../out/a.pq",
        "%2E%2E/out/a.pq",
        "{out}/a.pq",
        "file:{out}/a.pq",
        "{folder}/../out/a.pq",
        "{folder}-twin/a.pq",
        "s3://bucket{folder}/a.pq",
        "linked/a.pq",
        "link.pq",
    ],
)
def test_no_path_leads_outside_the_folder(lake, refused, tmp_path, path):
    out = tmp_path / "out"
    for folder in [out, tmp_path / "source-twin", lake.folder]:
        write(folder / "a.pq", ids(1))
    (lake.folder / "linked").symlink_to(out)
    (lake.folder / "link.pq").symlink_to(out / "a.pq")
    lake.commit(*START, add(path.format(out=out, folder=lake.folder)))
    refused("outside the table's folder")


def test_links_inside_the_folder_work(lake, cat):
    write(lake.folder / "real/a.pq", ids(1))
    (lake.folder / "linked").symlink_to("real")
    lake.commit(*START, add("linked/a.pq"))
    assert cat(lake.all / "select/id,_file/table.txt") == b"1\tlinked/a.pq\n"


@pytest.mark.threads
def test_readers_see_whole_versions_while_a_writer_commits(lake, mount):
    rows, last = 300, 60
    lake.commit(*START, lake.write("a.pq", ids(*range(rows))))
    m = mount(lake.folder, cache="1M", threads=4)

    def read_until_the_last_version(_):
        deleted = 0
        while deleted < last:
            text = (m / "_all/table.csv").read_bytes()
            deleted = rows + 1 - text.count(b"\n")
            assert text == id_lines(*range(deleted, rows))

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(read_until_the_last_version, range(4))
        for version in range(1, last + 1):
            lake.commit(add("a.pq", deleting(*range(version))))
            time.sleep(0.02)
        list(results)
    assert m.log() == ""


@pytest.mark.parametrize(
    ("lines", "cause"), [(0, "tableSizeBytes"), (1, "numFiles is 2"), (2, "numDeletedRecordsOpt")]
)
def test_a_commit_cut_at_a_line_end_fails_its_checksum(lake, cat, cat_error, lines, cause):
    def sized(action, size):
        return {"add": action["add"] | {"size": size}}

    kept = sized(lake.write("a.pq", ids(1, 2)), 1)
    lake.commit(*START, kept, sized(lake.write("b.pq", ids(3)), 10))
    actions = [remove("b.pq"), sized(lake.write("c.pq", ids(4)), 100)]
    commit = lake.commit({"commitInfo": {}}, *actions, sized(add("a.pq", deleting(0)), 1))
    totals = {"numFiles": 2, "tableSizeBytes": 101, "numDeletedRecordsOpt": 1}
    commit.with_suffix(".crc").write_text(json.dumps(totals))
    newest = lake.commit({"commitInfo": {}})
    assert cat(lake.folder) == id_lines(2, 4)
    commit.write_text("".join(commit.read_text().splitlines(keepends=True)[: lines + 1]))
    assert f"01.crc: {cause}" in cat_error(lake.folder)
    assert cat(lake.folder / "_versions/0") == id_lines(1, 2, 3)
    newest.rename(newest.with_suffix(".crc"))
    assert "a .crc file names version 2" in cat_error(lake.folder)


@pytest.mark.parametrize("lost", [1, 2, 3])
@pytest.mark.parametrize("key", ["num_{}_files", "num_target_files_{}"])
def test_a_commit_must_have_the_files_that_delta_rs_counted(lake, cat, cat_error, key, lost):
    lake.commit(*START, lake.write("a.pq", ids(1)))
    metrics = {key.format("added"): 2, key.format("removed"): 1, "numFiles": "9"}
    actions = [lake.write("b.pq", ids(2)), {"cdc": {"path": "changes.pq"}}, remove("a.pq")]
    commit = lake.commit({"commitInfo": {"operationMetrics": metrics}}, *actions)
    assert cat(lake.folder) == id_lines(2)
    commit.write_text("".join(commit.read_text().splitlines(keepends=True)[:-lost]))
    message = cat_error(lake.folder)
    assert f"01.json: is cut short: it lacks {lost} of" in message
    assert "read another version" in message


def test_an_unfinished_checksum_file_is_ignored(lake, cat):
    lake.commit(*START, lake.write("a.pq", ids(1))).with_suffix(".crc").write_text('{"numF')
    assert cat(lake.folder) == id_lines(1)


def test_an_inline_vector_may_end_as_rust_pads_it(lake, cat):
    data = vector(bitmap([258]))
    text = z85(data[:-2]) + "##" + z85(bytes(2) + data[-2:])[2:]
    lake.commit(*START, lake.write("a.pq", ids(*range(260)), descriptor("i", text, data, 1)))
    assert cat(lake.folder) == id_lines(*range(258), 259)
