"""Who may read what. Needs root, to act as two other users."""

import errno
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.datasets import ids
from support.iceberg import IcebergTable, field
from support.mounts import assert_fails
from support.oracle import render
from support.program import PARQUETFS, PATIENCE, ROOT, unavailable
from support.tables import SMALL
from support.writer import write

if os.geteuid() != 0:
    unavailable("acting as other users needs root")

ALICE, BOB = pwd.getpwnam("daemon"), pwd.getpwnam("nobody")
TEAM = 4242
VIEWS = ["table.csv", "schema.txt", "metadata.json", "columns/id.csv", "rows/1-1/table.csv"]
VIEWS += ["README.txt", "schema.sql", "select/idd/error.txt"]


@pytest.fixture
def public():
    """Other users cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in (folder, folder / "source", folder / "mnt"):
            path.mkdir(exist_ok=True)
            path.chmod(0o755)
        yield folder


@pytest.fixture
def source(public):
    return public / "source"


@pytest.fixture
def shared(public, source, mount):
    return mount(source, at=public / "mnt", allow_other=True)


def run_as(user, *command, groups=()):
    identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": list(groups)}
    return subprocess.run(command, capture_output=True, timeout=PATIENCE, **identity)


def can(user, *command, groups=()):
    result = run_as(user, *command, groups=groups)
    assert result.returncode == 0 or b"Permission denied" in result.stderr, result.stderr
    assert result.returncode == 0 or not result.stdout
    return result.returncode == 0


def give(path, mode, owner=ALICE, group=TEAM):
    os.chown(path, owner.pw_uid, group)
    path.chmod(mode)


def write_owned(path, mode):
    write(path, SMALL)
    give(path, mode)


def assert_only_alice_reads(table):
    """She goes first, so that everything is in the caches when he asks."""
    for view in VIEWS:
        assert can(ALICE, "cat", table / view), view
        assert not can(BOB, "cat", table / view), view
        assert not can(BOB, "stat", table / view), view
    assert not can(BOB, "ls", table / "columns")
    assert not can(BOB, "ls", table / "sheets")
    assert not can(BOB, "stat", table / "select/id")
    assert not can(BOB, "stat", table / "select/no_such_column")


def test_by_default_only_the_mounting_user_enters(public, source, mount):
    write_owned(source / "t.parquet", 0o644)
    m = mount(source, at=public / "mnt")
    assert not can(ALICE, "ls", m.path)
    assert not can(ALICE, "cat", m / "t.parquet/table.csv")


def test_owner_group_and_mode(source, shared):
    write_owned(source / "t.parquet", 0o640)
    table = shared / "t.parquet/table.csv"
    assert_only_alice_reads(table.parent)
    assert (table.stat().st_uid, table.stat().st_gid) == (ALICE.pw_uid, TEAM)
    assert can(BOB, "cat", table, groups=[TEAM])
    give(source / "t.parquet", 0o604)
    assert run_as(BOB, "cat", table).stdout == render(SMALL)
    assert not can(BOB, "cat", table, groups=[TEAM])


@pytest.mark.parametrize("entry", [f"u:{BOB.pw_uid}:-", f"g:{BOB.pw_gid}:-"])
def test_an_acl_can_refuse(source, shared, entry):
    write_owned(source / "t.parquet", 0o644)
    subprocess.run(["setfacl", "-m", entry, source / "t.parquet"], check=True)
    assert_only_alice_reads(shared / "t.parquet")


def test_an_acl_can_grant_without_opening_the_file_to_its_group(source, shared):
    write_owned(source / "t.parquet", 0o600)
    subprocess.run(["setfacl", "-m", "g:77:r", source / "t.parquet"], check=True)
    assert can(BOB, "cat", shared / "t.parquet/table.csv", groups=[77])
    assert not can(BOB, "cat", shared / "t.parquet/table.csv", groups=[TEAM])


def test_links_do_not_lead_past_a_closed_folder(public, source, shared):
    (public / "private/open").mkdir(parents=True)
    write_owned(public / "private/open/t.parquet", 0o644)
    give(public / "private/open", 0o755)
    give(public / "private", 0o700)
    (source / "file.parquet").symlink_to(public / "private/open/t.parquet")
    (source / "folder").symlink_to("../private/open")
    for table in ["file.parquet", "folder/t.parquet", "_all"]:
        assert_only_alice_reads(shared / table)
    assert not can(BOB, "ls", shared / "folder")


def test_folders_above_the_source_count(public, source, mount):
    (source / "inner").mkdir()
    write_owned(source / "inner/t.parquet", 0o644)
    give(source / "inner", 0o755)
    give(source, 0o700)
    m = mount(source / "inner", at=public / "mnt", allow_other=True)
    assert_only_alice_reads(m / "t.parquet")
    assert not can(BOB, "ls", m.path)


@pytest.mark.parametrize("closed, mode", [("b/t.parquet", 0o600), ("b", 0o711), ("b", 0o744)])
def test_all_needs_every_member(source, shared, closed, mode):
    for folder in "ab":
        (source / folder).mkdir()
        give(source / folder, 0o755)
        write_owned(source / folder / "t.parquet", 0o644)
    assert can(BOB, "cat", shared / "_all/table.csv")
    give(source / closed, mode)
    assert_only_alice_reads(shared / "_all")
    assert can(BOB, "cat", shared / "a/_all/table.csv")


@pytest.mark.parametrize("closed", ["part-1.parquet", f"_delta_log/{1:020}.json"])
def test_a_lake_needs_its_log_and_its_files(source, shared, closed):
    shutil.copytree(ROOT / "tools/sample/stock", source / "stock")
    subprocess.run(["chmod", "-R", "a+rX", source], check=True)
    views = [shared / "stock" / name for name in ["_all/table.csv", "_versions/1/schema.txt"]]
    if closed.endswith(".json"):
        views.append(shared / "stock/_versions/history.csv")
    assert all(can(BOB, "cat", view) for view in views)
    give(source / "stock" / closed, 0o600)
    assert all(can(ALICE, "cat", view) and not can(BOB, "cat", view) for view in views)


def test_a_table_needs_its_files_in_other_folders(source, shared):
    lake = IcebergTable(source / "t", field(1, "id", "long"), location=str(source / "t"))
    lake.commit(lake.write("../raw/a.pq", ids(1)))
    write(source / "stream/k=1/a.pq", ids(1))
    (source / "stream/_spark_metadata").mkdir()
    (source / "stream/_spark_metadata/0").write_text('v1\n{"path": "/old/k=1/a.pq"}')
    subprocess.run(["chmod", "-R", "a+rX", source], check=True)
    for table, closed in [("t", "raw/a.pq"), ("stream/k=1", "stream/_spark_metadata/0")]:
        view = shared / table / "_all/table.csv"
        assert can(BOB, "cat", view)
        give(source / closed, 0o600)
        time.sleep(0.6)  # for as long as a listing is trusted
        assert can(ALICE, "cat", view) and not can(BOB, "cat", view)


@pytest.mark.parametrize("name", ["notes.txt", "notes"])
def test_other_files_are_as_private_as_at_the_source(source, shared, name):
    (source / name).write_text("not for everyone")
    give(source / name, 0o640)
    assert can(ALICE, "cat", shared / name) and not can(BOB, "cat", shared / name)
    assert can(BOB, "cat", shared / name, groups=[TEAM])
    (source / "closed").mkdir(0o700)
    (source / "closed/open.txt").write_text("behind a closed door")
    (source / "link.txt").symlink_to("closed/open.txt")
    assert (shared / "link.txt").read_text() and not can(BOB, "cat", shared / "link.txt")


def test_errors_and_status_are_private_too(source, shared):
    (source / "secret.parquet").write_text("not for everyone")
    give(source / "secret.parquet", 0o600)
    for table in ["secret.parquet", "_all"]:
        assert can(ALICE, "cat", shared / table / "error.txt")
        assert not can(BOB, "cat", shared / table / "error.txt")
    assert shared.status()
    assert not can(ALICE, "cat", shared / ".parquetfs/status.json")


def test_an_ordinary_user_mounts_reads_and_recovers(public, source):
    """In a mount namespace whose /dev/fuse is open to all, and whose syslog is the test."""
    write_owned(source / "t.parquet", 0o644)
    write_owned(source / "closed.parquet", 0o600)
    give(public / "mnt", 0o755, BOB)
    shutil.copy(PARQUETFS, public / "parquetfs")
    syslog = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    syslog.bind(str(public / "log"))
    (public / "log").chmod(0o666)
    as_bob = """
        ./parquetfs source mnt -o noindex
        trap 'fusermount3 -uz mnt' EXIT
        cat mnt/t.parquet/table.csv
        kill -KILL "$(grep -oP '"pid": \\K\\d+' mnt/.parquetfs/status.json)"
        while stat -f mnt >/dev/null 2>&1; do sleep 0.01; done
        ./parquetfs source mnt/ -o noindex
        cat mnt/*/table.csv 2>&1 || grep -o 'Permission denied' mnt/closed.parquet/error.txt
    """
    as_root = f"""
        mount -t tmpfs -o mode=755 none /dev
        mknod -m 666 /dev/fuse c 10 229
        mknod -m 666 /dev/null c 1 3
        ln -s "$PWD/log" /dev/log
        exec setpriv --reuid={BOB.pw_uid} --regid={BOB.pw_gid} --clear-groups bash -ec "$0"
    """
    output = subprocess.check_output(
        ["unshare", "-m", "bash", "-ec", as_root, as_bob],
        cwd=public,
        env=os.environ | {"LC_ALL": "C"},
        timeout=PATIENCE,
    )
    refusal = b"cat: mnt/closed.parquet/table.csv: Permission denied\n"
    assert output == render(SMALL) + refusal + render(SMALL) + b"Permission denied\n"
    with syslog:
        assert b"closed.parquet" in syslog.recv(4096)
        assert_fails(errno.EAGAIN, syslog.recv, 4096)
