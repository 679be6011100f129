"""Fixtures for the end-to-end tests. The variable PARQUETFS names the program under test."""

import contextlib
import itertools
import signal

import pytest

pytest.register_assert_rewrite("support")

from support.program import Mount, Program, require_fuse  # noqa: E402


def pytest_configure():
    """A background job starts with these ignored, and the processes that we stop would be too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def source(tmp_path):
    """An empty folder for the test's Parquet files."""
    folder = tmp_path / "source"
    folder.mkdir()
    return folder


@pytest.fixture
def parquetfs(tmp_path):
    return Program(tmp_path / "cache")


@pytest.fixture
def cat(parquetfs):
    """cat(path, ..., null="NA") returns the bytes that `parquetfs cat` prints."""
    return parquetfs.cat


@pytest.fixture
def cat_error(parquetfs):
    """Like `cat`, for a command that must fail: returns its message."""
    return parquetfs.cat_error


@pytest.fixture
def mount(parquetfs, tmp_path):
    """mount(source, cache="1M", noindex=True) returns a Mount, which ends with the test.

    `at` names the mount point. `prefix` is a command to run the server under, such as prlimit.
    The mounts of one test share their stored index.
    """
    require_fuse()
    numbers = itertools.count(1)
    with contextlib.ExitStack() as mounts:

        def start(folder, *arguments, at=None, prefix=(), **options):
            number = next(numbers)
            path = at or tmp_path / f"mount-{number}"
            if at is None:
                path.mkdir()
            command = [*prefix, *parquetfs.command(folder, path, "-f", *arguments, **options)]
            started = Mount(command, parquetfs.environment, path, tmp_path / f"log-{number}")
            mounts.callback(started.unmount)
            return started

        yield start
