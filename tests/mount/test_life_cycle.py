"""Starting, stopping and dying."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.mounts import names, write_endless
from support.oracle import render
from support.program import PARQUETFS, PATIENCE, is_mounted, require_fuse, wait_until
from support.tables import SMALL
from support.writer import write


@pytest.fixture
def point(tmp_path):
    """A mount point for servers that go into the background."""
    require_fuse()
    path = tmp_path / "a mount, point"
    path.mkdir()
    yield path
    subprocess.run(["fusermount3", "-uzq", path], check=False)


def test_the_command_returns_once_the_mount_answers(parquetfs, source, point):
    write(source / "t.parquet", SMALL)
    result = parquetfs.run("source", point.name, cwd=source.parent, index="sizes")
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", "")
    assert (point / "t.parquet/table.csv").read_bytes() == render(SMALL)

    again = parquetfs.run(source, point)
    assert again.returncode != 0 and "already mounted" in again.stderr
    subprocess.run(["fusermount3", "-u", point], check=True)
    assert names(point) == []


def test_as_a_helper_of_mount(parquetfs, tmp_path, point):
    source = tmp_path / "odd,name"
    source.mkdir()
    helper = tmp_path / "mount.fuse.parquetfs"
    helper.symlink_to(PARQUETFS)
    options = "rw,dev,suid,noexec,relatime,nofail,_netdev,user,noauto,x-systemd.automount,cache=1M"
    command = [helper, source, point, "-n", "-o", options]
    subprocess.run([*command, "-f"], env=parquetfs.environment, check=True)
    assert not is_mounted(point)
    subprocess.run(command, env=parquetfs.environment, check=True)
    mounts = Path("/proc/self/mounts").read_text().splitlines()
    (line,) = [line for line in mounts if str(source) in line]
    name, _, kind, flags = line.split()[:4]
    assert (name, kind) == (str(source), "fuse.parquetfs")
    assert {"ro", "nosuid", "nodev", "noexec"} <= set(flags.split(","))


@pytest.mark.parametrize("inside", [".", "inner"])
def test_a_mount_point_that_would_hide_the_source_is_refused(parquetfs, point, inside):
    (point / "inner").mkdir()
    result = parquetfs.run(point / inside, point)
    assert result.returncode == 2 and "would hide the source" in result.stderr
    assert not is_mounted(point)


def start_readers(m):
    table = m / "endless.parquet/table.csv"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    commands = [["stat", table], ["dd", f"if={table}", "bs=64K"]]
    readers = [subprocess.Popen(command, **quiet) for command in commands]
    wait_until(lambda: m.status()["sizings"])
    return readers


@pytest.mark.threads
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_mount_and_fails_its_readers(mount, source, stop):
    write_endless(source / "endless.parquet")
    m = mount(source)
    readers = start_readers(m)
    m.process.send_signal(stop)
    assert m.process.wait(PATIENCE) == 0
    assert not is_mounted(m.path)
    assert all(reader.wait(PATIENCE) == 1 for reader in readers)


@pytest.mark.threads
def test_after_a_lazy_unmount_it_ends_with_its_last_reader(mount, source):
    write_endless(source / "endless.parquet")
    m = mount(source)
    readers = start_readers(m)
    subprocess.run(["fusermount3", "-uz", m.path], check=True)
    for reader in readers:
        assert m.process.poll() is None
        reader.terminate()
        assert reader.wait(PATIENCE) == -signal.SIGTERM
    assert m.process.wait(PATIENCE) == 0


def test_after_kill_9_the_same_command_works(mount, parquetfs, source, point):
    write(source / "t.parquet", SMALL)
    m = mount(source, at=point)
    left_open = os.open(point / "t.parquet", os.O_RDONLY)
    m.process.kill()
    m.process.wait()
    result = parquetfs.run(source, point)
    os.close(left_open)
    assert (result.returncode, result.stderr) == (0, "")
    assert (point / "t.parquet/table.csv").read_bytes() == render(SMALL)
    m.unmount(exit_status=-signal.SIGKILL)
    assert not is_mounted(point)
