"""Iceberg tables: what they show, and what is refused."""

import gzip
import json
import shutil
import time

import pytest

from support import avro
from support.datasets import assert_refused, id_lines, ids
from support.iceberg import DELETED, EXISTING, LOCATION, IcebergTable, field, struct_type, with_id
from support.schema import DATE, FLOAT, INT32, INT64, STRING, Table, decimal, list_of, struct

ID = field(1, "id", "long")


@pytest.fixture
def lake(source):
    return IcebergTable(source, ID)


@pytest.fixture
def refused(source, mount):
    return lambda *causes: assert_refused(mount(source) / "_all", *causes)


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_only_live_entries_count(source, cat, codec):
    lake = IcebergTable(source, ID, codec=codec)
    lake.commit(
        lake.write("a%20b.pq", ids(1)),
        lake.write("b.pq", ids(2), status=EXISTING, sequence_number=1),
        lake.write("c.pq", ids(3), status=DELETED),
    )
    assert cat(lake.all / "table.csv") == id_lines(1, 2)


def test_snapshots_keep_their_own_schema(lake, mount):
    lake.save()
    lake.commit(lake.write("a.pq", ids(1)))
    lake.commit(lake.write("b.pq", ids(2)))
    lake.set_schema(field(1, "renamed", "long"))
    lake.save(current_snapshot_id=1)
    m = mount(lake.folder)
    assert (m / "_all/table.csv").read_bytes() == b"renamed\n1\n"
    assert (m / "_versions/1/table.csv").read_bytes() == id_lines(1)
    assert (m / "_versions/2/table.csv").read_bytes() == id_lines(1, 2)
    assert (m / "_versions/v1.metadata.json/table.csv").read_bytes() == id_lines()
    assert (m / "_versions/history.csv").read_text() == (
        "version,timestamp,operation,current\n"
        "1,1970-01-01 00:00:01.5+00:00,append,true\n"
        "2,1970-01-01 00:00:03+00:00,append,false\n"
    )
    assert not any((m / "_versions" / name).exists() for name in ["3", "-1", "v9.metadata.json"])


def test_a_new_commit_shows_and_an_open_file_keeps_its_version(lake, mount):
    lake.commit(data := lake.write("a.pq", ids(1, 2)))
    m = mount(lake.folder)
    with (m / "_all/table.csv").open("rb") as opened:
        lake.commit(lake.position_deletes((data, 0)))
        time.sleep(2)
        assert (m / "_all/table.csv").read_bytes() == id_lines(2)
        assert opened.read() == id_lines(1, 2)


def test_the_newest_metadata_file_is_chosen_and_named(lake, cat, cat_error):
    lake.commit(lake.write("a.pq", ids(1))).rename(lake.folder / "metadata/00009-a.metadata.json")
    newest = lake.commit(lake.write("b.pq", ids(2)))
    (newest.parent / "00010-b.metadata.json.gz").write_bytes(gzip.compress(newest.read_bytes()))
    newest.unlink()
    assert cat(lake.all / "table.csv") == id_lines(1, 2)
    assert b"00010-b.metadata.json.gz (the newest file;" in cat(lake.all / "schema.txt")

    lake.save("00010-c.metadata.json", current_snapshot_id=1)
    assert "tied for newest" in cat_error(lake.all / "table.csv")
    assert cat(lake.folder / "_versions/00010-c.metadata.json/table.csv") == id_lines(1)
    (lake.folder / "metadata/version-hint.text").write_text("00010-c\n")
    assert cat(lake.all / "table.csv") == id_lines(1)

    lake.save("v1.metadata.json", current_snapshot_id=-1, last_updated_ms=5)
    assert cat(lake.all / "table.csv") == id_lines()


def test_columns_are_found_by_id_and_promoted(source, cat):
    item = struct(x=with_id(7, FLOAT), dropped=with_id(8, INT32))
    table = Table(
        ("a", with_id(1, INT32), [1]),
        ("b", with_id(2, DATE), [1]),
        ("c", with_id(3, STRING), ["dropped, and its name reused"]),
        ("l", with_id(5, list_of(with_id(6, item))), [[{"x": 0.1, "dropped": 1}, None]]),
    )
    element = struct_type(field(9, "x", "int", default=4), field(7, "y", "double"))
    lake = IcebergTable(
        source,
        field(2, "a", "timestamp_ns"),
        field(1, "b", "long"),
        field(4, "c", "string"),
        field(5, "l", {"type": "list", "element": element}),
    )
    lake.commit(lake.write("a.pq", table))
    expected = b'1970-01-02 00:00:00\t1\t\t[{"x":4,"y":0.10000000149011612},null]\n'
    assert cat(lake.all / "table.txt") == expected


def test_initial_defaults_of_every_type(source, cat):
    uuid = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
    cases = [
        ("boolean", False, "false"),
        ("long", -(2**63), str(-(2**63))),
        ("float", 0.1, "0.1"),
        ("decimal(9, 2)", "14.20", "14.20"),
        ("time", "22:31:08.123456", "22:31:08.123456"),
        ("timestamptz", "2017-11-16T22:31:08+00:00", "2017-11-16 22:31:08+00:00"),
        ("uuid", uuid, uuid),
        ("fixed[2]", "4142", "AB"),
        (struct_type(field(99, "x", "string", default="inner")), {}, "inner"),
        (struct_type(field(98, "x", "string", default="unused")), None, ""),
        ("unknown", None, ""),
        ("variant", None, ""),
        ("geometry(srid:3857)", None, ""),
    ]
    fields = [field(n, f"c{n}", type_, value) for n, (type_, value, _) in enumerate(cases, 2)]
    lake = IcebergTable(source, *fields)
    lake.commit(lake.write("a.pq", ids(1, 2)))
    rows = [line.split("\t") for line in cat(lake.all / "table.txt").decode().splitlines()]
    assert rows == [[text for _, _, text in cases]] * 2


def test_files_without_ids_use_the_name_mapping_and_the_manifest(source, cat):
    fixed = {"type": "fixed", "name": "f", "size": 2, "logicalType": "decimal"}
    cases = [
        ("long", "int", -5, "-5"),
        ("double", "float", 0.5, "0.5"),
        ("decimal(20,2)", fixed, b"\xff\xfe", "-0.02"),
        ("timestamp", "int", 1, "1970-01-02 00:00:00"),
        ("date", "int", 1, "1970-01-02"),
        ("boolean", "boolean", True, "true"),
        ("string", "string", "text", "text"),
        ("binary", "bytes", None, ""),
    ]
    fields = [field(n, f"p{n}", case[0]) for n, case in enumerate(cases, 2)]
    lake = IcebergTable(source, ID, *fields)
    mapping = [{"field-id": 1, "names": ["id", "old"]}, {"field-id": 2, "names": ["p2"]}]
    lake.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    lake.add_spec(*[(n, "identity", case[1]) for n, case in enumerate(cases, 2)], (1, "zz", "int"))
    table = Table(("old", INT64, [1]), ("p2", INT64, [99]))
    lake.commit(lake.write("a.pq", table, partition=(*(case[2] for case in cases), 3)))
    row = cat(lake.all / "table.txt").decode().removesuffix("\n")
    assert row.split("\t") == ["1", *(case[3] for case in cases)]


def test_position_deletes_reach_their_own_commit_and_older(lake, cat):
    old, same, later = (lake.write(f"{n}.pq", ids(n, n + 1, n + 2)) for n in [10, 20, 30])
    lake.commit(old)
    lake.commit(same, lake.position_deletes((old, 0), (same, 1), (old, 0), (old, 99), (later, 0)))
    referenced = lake.position_deletes((old, 2), referenced_data_file=old["file_path"])
    lake.commit(later, referenced, lake.position_deletes((later, 2)))
    assert cat(lake.all / "table.csv") == id_lines(11, 20, 22, 30, 31)


def test_a_vector_supersedes_position_deletes_but_not_equality_deletes(lake, cat):
    lake.commit(data := lake.write("a.pq", ids(0, 1, 2, 3)))
    lake.commit(lake.position_deletes((data, 0)), lake.equality_deletes(ids(3), [1]))
    lake.commit(lake.deletion_vector(data, [1]))
    assert cat(lake.all / "table.csv") == id_lines(0, 2)


def test_equality_deletes_keep_to_their_partition_and_to_older_rows(lake, cat):
    lake.add_spec((1, "bucket[2]", "int"))
    lake.commit(*[lake.write(f"{p}.pq", ids(1, 2, 3), partition=(p,)) for p in [0, None]])
    upsert = lake.write("new.pq", ids(1, 3), partition=(0,))
    lake.commit(upsert, lake.equality_deletes(ids(1), [1], partition=(0,)))
    lake.add_spec((1, "bucket[4]", "int"))
    lake.commit(lake.equality_deletes(ids(2), [1], partition=(0,)))
    lake.add_spec((1, "void", "long"))
    lake.commit(lake.equality_deletes(ids(3), [1], partition=(None,)))
    assert (
        cat(lake.all / "select/_file,id/table.txt")
        == b"0.pq\t2\nNone.pq\t1\nNone.pq\t2\nnew.pq\t1\n"
    )


def test_equality_deletes_match_nulls_and_dropped_nested_and_promoted_columns(source, cat):
    def keys(price_type, *pairs):
        names, prices = zip(*pairs)
        inner = with_id(2, struct(name=with_id(3, STRING)))
        return [("s", inner, names), ("price", with_id(4, price_type), prices)]

    name = field(2, "s", struct_type(field(3, "name", "string")))
    lake = IcebergTable(source, ID, name, field(4, "price", "decimal(20,1)"))
    a, empty = {"name": "a"}, {"name": ""}
    rows = keys(decimal(5, 1), (a, 1), (a, 2), (None, 1), ({}, 1), (empty, 1), (a, None))
    lake.commit(lake.write("a.pq", Table(*ids(*range(6)).columns, *rows)))
    lake.commit(lake.equality_deletes(Table(*keys(decimal(20, 1), (a, 2), (None, 1))), [3, 4]))
    lake.set_schema(ID)
    lake.save()
    assert cat(lake.all / "table.csv") == id_lines(0, 4, 5)


REFUSED_ENTRIES = {
    'format is "ORC"': lambda lake, _: [lake.write("b", ids(1), file_format="ORC")],
    'format is "AVRO"': lambda lake, data: [lake.position_deletes((data, 0), file_format="AVRO")],
    "encrypted": lambda lake, _: [lake.write("b", ids(1), key_metadata=b"key")],
    "content 3": lambda lake, _: [lake.write("b", ids(1), content=3)],
    "status is 3": lambda lake, _: [lake.write("b", ids(1), status=3)],
    "no sequence number": lambda lake, _: [lake.write("b", ids(1), status=EXISTING)],
    "no field ids": lambda lake, _: [lake.write("b", Table(("id", INT64, [1])))],
    "lists this data file twice": lambda _, data: [data],
    "gone.pq: the table needs": lambda _, data: [data | {"file_path": f"{LOCATION}/gone.pq"}],
    "two deletion vectors": lambda lake, data: [lake.deletion_vector(data, [n]) for n in [0, 1]],
    "cardinality is 1": lambda lake, data: [lake.deletion_vector(data, [0]) | {"record_count": 2}],
    "lacks its data file": lambda lake, data: [data | {"content": 1, "file_format": "PUFFIN"}],
    "columns file_path and pos": lambda lake, _: [lake.write("b", ids(1), content=1)],
    "holds a null": lambda lake, data: [lake.position_deletes((data, None))],
    "equality_ids is missing": lambda lake, _: [lake.equality_deletes(ids(1), None)],
    "equality id 7": lambda lake, _: [lake.equality_deletes(ids(1), [7])],
    "lacks the column id": lambda lake, _: [
        lake.equality_deletes(Table(("x", with_id(2, INT64), [1])), [1])
    ],
}


@pytest.mark.parametrize("cause", REFUSED_ENTRIES)
def test_an_entry_that_we_cannot_follow_is_refused(lake, mount, cause):
    lake.commit(data := lake.write("a.pq", ids(1, 2)))
    lake.commit(*REFUSED_ENTRIES[cause](lake, data))
    m = mount(lake.folder)
    assert_refused(m / "_all", cause)
    assert (m / "_versions/1/table.csv").read_bytes() == id_lines(1, 2)


def schemas_with(*fields):
    return {"schemas": [struct_type(ID, *fields) | {"schema-id": 0}]}


REFUSED_METADATA = {
    "format-version is 4": {"format_version": 4},
    "snapshot 9 is not listed": {"current_snapshot_id": 9},
    "schema 9 is not listed": {"current_schema_id": 9},
    "no partition spec 0": {"partition_specs": []},
    "no manifest list": {"snapshots": [{"snapshot-id": 1}]},
    "snapshot is encrypted": {"snapshots": [{"snapshot-id": 1, "key-id": "k"}]},
    'type "vector"': schemas_with(field(2, "x", "vector")),
    "list as initial-default": schemas_with(field(2, "x", {"type": "list", "element": "int"}, [1])),
    'initial-default: found "x"': schemas_with(field(2, "x", "date", "x")),
    "outside the table's folder": {"location": "s3://other/warehouse/table"},
}


@pytest.mark.parametrize("cause", REFUSED_METADATA)
def test_metadata_that_we_cannot_follow_is_refused(lake, refused, cause):
    lake.commit(lake.write("a.pq", ids(1)))
    lake.save(**REFUSED_METADATA[cause])
    refused(cause)


def test_a_hint_past_the_newest_file_is_refused(lake, refused):
    lake.commit(lake.write("a.pq", ids(1)))
    (lake.folder / "metadata/version-hint.text").write_text("2")
    refused("v2.metadata.json", "missing")


def test_an_encrypted_manifest_is_refused(lake, refused):
    lake.commit(lake.write("a.pq", ids(1)), key_metadata=b"key")
    refused("manifest-1.avro", "encrypted")


def test_a_wrong_count_or_length_alone_is_no_fault(lake, cat):
    lake.commit(lake.write("a.pq", ids(1)), added_files_count=2)
    lake.commit(lake.write("b.pq", ids(2)), manifest_length=10**6)
    assert cat(lake.all / "table.csv") == id_lines(1, 2)


def without_last_block(data):
    return data[: data.rindex(avro.SYNC, 0, -1) + len(avro.SYNC)]


ENDLESS = avro.record("r", x={"type": "array", "items": "null"})


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("v1.metadata.json", lambda data: data[:-9], "not valid JSON"),
        ("v1.metadata.json", lambda data: gzip.compress(data)[:-9], "damaged"),
        ("list-1.avro", None, "missing"),
        ("list-1.avro", without_last_block, "lists no manifest"),
        ("manifest-1.avro", None, "missing"),
        ("manifest-1.avro", without_last_block, "1 live entries, expected 2"),
        ("manifest-1.avro", lambda data: data[:-1], "cut short"),
        ("manifest-1.avro", lambda data: data[:50], "cut short"),
        ("manifest-1.avro", lambda data: b"PAR1", "not an Avro file"),
        ("manifest-1.avro", lambda _: avro.container("int", [1], "xz"), 'codec "xz"'),
        ("list-1.avro", lambda _: avro.container(avro.record("r", x="r"), []), "not defined"),
        (
            "list-1.avro",
            lambda _: avro.container(ENDLESS, []) + avro.block(1, avro.long(2**60)),
            "does not match",
        ),
    ],
)
def test_a_damaged_file_is_refused(lake, refused, name, edit, cause):
    lake.commit(lake.write("a.pq", ids(1)), lake.write("b.pq", ids(2)))
    path = lake.folder / "metadata" / name
    if edit:
        path.write_bytes(edit(path.read_bytes()))
    else:
        path.unlink()
    refused(name, cause)


@pytest.mark.parametrize(
    "path",
    [f"{LOCATION}/../out.pq", f"{LOCATION}-twin/a.pq", "file://{out}", f"{LOCATION}/link.pq"],
)
def test_no_path_leads_outside_the_folder(lake, refused, tmp_path, path):
    data = lake.write("../out.pq", ids(1))
    (lake.folder / "link.pq").symlink_to(tmp_path / "out.pq")
    lake.commit(data | {"file_path": path.format(out=tmp_path / "out.pq")})
    refused("outside the table's folder")


def test_a_copy_never_reads_the_original(source, tmp_path, cat, refused):
    original = IcebergTable(tmp_path / "original", ID, location=f"file://{tmp_path}/original")
    original.commit(original.write("a.pq", ids(1)))
    assert cat(original.all / "table.csv") == id_lines(1)
    shutil.copytree(original.folder / "metadata", source / "metadata")
    refused(f"{source}/a.pq", "missing")


def test_deletes_larger_than_the_cache_are_read_once(lake, mount):
    lake.commit(*[lake.write(f"{n}.pq", ids(-n, n)) for n in range(1, 21)])
    lake.commit(lake.equality_deletes(ids(*range(30_000)), [1]))
    m = mount(lake.folder, cache="1M")
    assert (m / "_all/table.csv").read_bytes() == id_lines(*range(-1, -21, -1))
    assert m.status()["bytes_read"] < 3 * (lake.folder / "deletes-1.parquet").stat().st_size
