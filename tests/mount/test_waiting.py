"""Callers that wait for a size."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

from support.mounts import cpu_ticks, is_idle, open_files, open_sources, write_endless
from support.oracle import render
from support.program import PATIENCE, wait_until
from support.tables import SMALL
from support.writer import write

FAR_READ = "import os, sys; os.pread(os.open(sys.argv[1], os.O_RDONLY), 1, 100 << 30)"
WAITERS = {
    "stat": lambda path: ["stat", path],
    "far read": lambda path: [sys.executable, "-Sc", FAR_READ, path],
    "with a handler": lambda path: [sys.executable, "-Sc", f"import os; os.stat('{path}')"],
}


@contextlib.contextmanager
def running(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait(PATIENCE)


def sized_bytes(m):
    return sum(sizing["bytes"] for sizing in m.status()["sizings"])


def wait_for_work(m):
    before = cpu_ticks(m)
    wait_until(lambda: cpu_ticks(m) > before + 2)


@pytest.fixture
def m(mount, source):
    write_endless(source / "endless.parquet")
    write(source / "small.parquet", SMALL)
    return mount(source, noindex=True)


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "waiter, stop",
    [
        ("stat", signal.SIGINT),
        ("stat", signal.SIGKILL),
        ("far read", signal.SIGTERM),
        ("with a handler", signal.SIGINT),
    ],
)
def test_a_stopped_caller_is_freed_and_the_work_stops(m, source, waiter, stop):
    with running(WAITERS[waiter](m / "endless.parquet/table.csv")) as process:
        wait_for_work(m)
        process.send_signal(stop)
        process.wait(2)
    wait_until(lambda: not m.status()["sizings"] and is_idle(m))
    assert not open_sources(m, source)
    assert m.log() == ""


@pytest.mark.threads
def test_progress_shows_and_is_kept(m):
    command = WAITERS["stat"](m / "endless.parquet/table.csv")
    with running(command):
        wait_until(lambda: sized_bytes(m) > 0)
        time.sleep(0.3)
        (first,) = m.status()["sizings"]
    assert first["path"].endswith("endless.parquet/table.csv")
    assert 0 <= first["progress"] < 1
    wait_until(lambda: not m.status()["sizings"])
    with running(command):
        assert wait_until(lambda: sized_bytes(m)) >= first["bytes"]


@pytest.mark.parametrize("call", ["stat(path, buffer)", "pread(descriptor, buffer, 1, far)"])
def test_harmless_signals_fail_nothing(m, call):
    """Through ctypes, since Python would hide an EINTR by trying again."""
    script = f"""
import ctypes, os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.signal(signal.SIGWINCH, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
path, buffer = b"{m / "endless.parquet/table.csv"}", ctypes.create_string_buffer(1024)
descriptor, far = os.open(path, os.O_RDONLY), ctypes.c_long(100 << 30)
ctypes.CDLL(None).{call}
"""
    with running([sys.executable, "-Sc", script]) as process:
        wait_for_work(m)
        process.send_signal(signal.SIGWINCH)
        time.sleep(0.3)
        assert process.poll() is None


@pytest.mark.unsanitized
def test_fifty_waiters_hold_nobody_up(m, source):
    with contextlib.ExitStack() as waiters:
        for number in range(50):
            os.link(source / "endless.parquet", source / f"{number}.parquet")
        for number in range(50):
            command = WAITERS["far read" if number < 20 else "stat"]
            process = waiters.enter_context(running(command(m / f"{number}.parquet/table.csv")))
            waiters.callback(process.kill)
        wait_until(lambda: len(m.status()["sizings"]) >= 30)
        wait_until(lambda: {f"{source}/{n}.parquet" for n in range(20)} <= set(open_files(m)))
        assert b"small.parquet" in subprocess.check_output(["ls", m.path], timeout=10)
        head = subprocess.check_output(["head", m / "small.parquet/table.csv"], timeout=10)
        assert head == render(SMALL)


@pytest.mark.unsanitized
def test_work_ahead_stops_when_the_reader_goes(m, source):
    subprocess.check_output(["head", "-c", "3M", m / "endless.parquet/table.csv"])
    wait_until(lambda: is_idle(m) and not open_sources(m, source))
