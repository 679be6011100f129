"""Which of an Iceberg table's metadata files is current, and where its data files are found."""

import shutil

import pytest

from support.datasets import assert_refused, id_lines, ids
from support.iceberg import IcebergTable, field

ID = field(1, "id", "long")
TAIL = "-0000-4000-8000-000000000000"
HIGH, LOW, WORD = (start + TAIL for start in ["98765432", "00000001", "abcdefab"])
REFUSED = None


def save_all(folder, files):
    """Each file is (name, table, time, parent's position), and shows its own position as a row."""
    lake, logs, histories = IcebergTable(folder, ID), [], []
    for position, (name, table, time, parent) in enumerate(files):
        lake.manifests = []
        lake.commit(lake.write(f"{position}.pq", ids(position))).unlink()
        own = lake.metadata["snapshots"][-1] | {"timestamp-ms": time}
        log, history = [], []
        if parent is not None:
            entry = {"metadata-file": f"x/{files[parent][0]}.metadata.json"}
            log = [*logs[parent], entry | {"timestamp-ms": files[parent][2]}][-2:]
            history = histories[parent]
        logs.append(log)
        histories.append([*history, own])
        facts = {"table_uuid": table, "last_updated_ms": time, "metadata_log": log}
        lake.save(f"{name}.metadata.json", snapshots=histories[-1], **facts)


def chain(table, start, *names, after=None):
    """Files that follow each other, from position `after` + 1 if others come before them."""
    first = 0 if after is None else after + 1
    return [(n, table, start + i, first + i - 1 if i else None) for i, n in enumerate(names)]


OLD = chain("old", 10, "00000-a", "00001-a", "00002-a", "00003-a", "00004-a")
CHOICES = {
    "created again": (OLD + chain("new", 20, "00000-b", "00001-b", after=4), "", 6),
    "created again, with the old hint": (OLD + chain("new", 20, "00000-b", after=4), "00004-a", 5),
    "created again, after old files expired": (
        chain("old", 10, "00002-a", "00003-a") + chain("new", 20, "00000-b", "00001-b", after=1),
        "",
        3,
    ),
    "created again without a catalog": (
        chain("old", 10, "v1", "v2", "v3", "v4") + chain("new", 20, "v1", "v2", after=3),
        "2",
        5,
    ),
    "two tables written in turn": (OLD + [("00000-b", "b", 12, None)], "", REFUSED),
    "two tables, and a hint": (OLD + [("00000-b", "b", 12, None)], "00000-b", 5),
    "a failed commit long ago": (OLD + [("00001-x", "old", 12, 0)], "", 4),
    "two commits on one parent": (OLD + [("00004-x", "old", 15, 3)], "", REFUSED),
    "two commits, and a hint": (OLD + [("00004-x", "old", 15, 3)], "00004-a", 4),
    "a later file with a lower number": (OLD + [("00002-x", "old", 15, 1)], "", REFUSED),
    "a clock that went back": ([("00001-a", "t", 9, None), ("00002-a", "t", 5, 0)], "", 1),
    "one number throughout": (chain("t", 10, "00000-c", "00000-a", "00000-b"), "", 2),
    "UUIDs": (chain("t", 10, HIGH, WORD, "x", "y", LOW), "", 4),
    "UUIDs, and a hint that lags": (chain("t", 10, HIGH, LOW, WORD), LOW, 2),
    "UUIDs on one parent": (chain("t", 10, HIGH, LOW) + [(WORD, "t", 15, 0)], "", REFUSED),
    "a name that follows numbers": (OLD + [("final", "old", 15, 4)], "", 5),
    "a name that only the hint backs": (OLD + [("mine", "old", 5, None)], "mine", 5),
}


@pytest.mark.parametrize("case", CHOICES)
def test_the_current_metadata_file_is_found_or_refused(source, cat, cat_error, case):
    files, hint, expected = CHOICES[case]
    save_all(source, files)
    if hint:
        (source / "metadata/version-hint.text").write_text(hint)
    if expected is REFUSED:
        assert "tied for newest" in cat_error(source)
    else:
        assert cat(source) == id_lines(expected)


def test_an_old_file_that_is_damaged_does_no_harm(source, cat):
    save_all(source, OLD)
    (source / "metadata/00000-a.metadata.json").write_text("{")
    assert cat(source) == id_lines(4)


def test_deletes_reach_a_file_however_they_spell_it(source, cat):
    lake = IcebergTable(source, ID, location="/warehouse/t")
    lake.commit(a := lake.write("d/a.pq", ids(*range(6))), b := lake.write("b.pq", ids(6, 7)))

    def spelled(entry, prefix):
        return entry | {"file_path": entry["file_path"].replace("/warehouse/t", prefix)}

    prefixes = ["hdfs://host:20500/warehouse/t", "file:/warehouse//t/.", f"file://{source}", "/t"]
    referenced = spelled(a, "file:///warehouse/t")["file_path"]
    lake.commit(
        lake.position_deletes(*[(spelled(a, prefix), at) for at, prefix in enumerate(prefixes)]),
        lake.position_deletes((a, 4), referenced_data_file=referenced),
        lake.deletion_vector(spelled(b, prefixes[0]), [0]),
    )
    assert cat(source) == id_lines(7, 3, 5)


@pytest.fixture
def outlying(source):
    """A table in db/t with a file in raw/, one of whose rows is deleted."""
    lake = IcebergTable(source / "db/t", ID, location=f"file://{source}/db/t")
    data = lake.write("../../raw/a.pq", ids(1, 2)) | {"file_path": f"{source}/raw/a.pq"}
    lake.commit(data, lake.position_deletes((data | {"file_path": f"file:{source}/raw/a.pq"}, 0)))
    return lake


def test_files_outside_the_table_are_read_below_the_source(source, outlying, mount, parquetfs):
    m = mount(source)
    assert (m / "db/t/_all/select/id,_file/table.txt").read_bytes() == b"2\t../../raw/a.pq\n"
    assert (m / "_all/table.csv").read_bytes() == id_lines(2)
    assert_refused(mount(source / "db") / "t/_all", "outside SOURCE")
    assert parquetfs.cat("db/t", cwd=source) == id_lines(2)
    for folder in [source / "db", "/"]:
        assert "outside SOURCE" in parquetfs.cat_error(outlying.folder, cwd=folder)


def test_files_outside_the_table_may_move_with_it_or_stay(source, tmp_path, outlying, cat):
    shutil.copytree(outlying.folder, source / "copy")
    assert cat("copy", cwd=source) == id_lines(2)
    assert cat("db/t", cwd=shutil.copytree(source, tmp_path / "moved")) == id_lines(2)


def test_a_link_leads_no_further_than_the_source(source, tmp_path, outlying, mount):
    (source / "raw").rename(tmp_path / "secret")
    (source / "raw").symlink_to(tmp_path / "secret")
    assert_refused(mount(source) / "db/t/_all", "a symbolic link leads outside")
