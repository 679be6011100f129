"""The S3 recipe of docs/recipes.md, against a server on loopback."""

import contextlib
import subprocess
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import s3
from support.program import assert_same

RECIPE = ["--vfs-cache-mode=full", "--buffer-size=0", "--vfs-read-chunk-size=4M"]
MEGABYTE = 10**6


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """48 MB: twelve columns in four row groups."""
    path = tmp_path_factory.mktemp("s3") / "bucket/t.parquet"
    path.parent.mkdir()
    rng = np.random.default_rng(1)
    table = pa.table({f"c{i}": rng.integers(0, 2**62, 500_000) for i in range(12)})
    pq.write_table(table, path, row_group_size=125_000, use_dictionary=False)
    return path


@pytest.fixture
def link(original, tmp_path):
    with s3.serve(original.parents[1], tmp_path / "server.log") as link:
        yield link


@pytest.fixture
def remote(link, mount, tmp_path):
    """Starts both rclone and parquetfs afresh, with nothing cached; yields the table's folder."""

    @contextlib.contextmanager
    def start(flags=RECIPE):
        flags = [*flags, "--read-only", f"--cache-dir={tempfile.mkdtemp(dir=tmp_path)}"]
        with s3.mount_bucket(link, "bucket", tmp_path / "bucket", flags) as bucket:
            link.requests = link.bytes = 0
            mounted = mount(bucket)
            yield mounted / "t.parquet"
            mounted.unmount()

    return start


def test_a_whole_read_makes_few_large_requests(remote, link, original, cat):
    with remote() as table:
        assert_same((table / "table.csv").read_bytes(), cat(original, noindex=True))
    assert link.bytes < 1.5 * original.stat().st_size
    assert link.requests < original.stat().st_size / (2 * MEGABYTE)


def test_requests_are_large_even_with_no_cache_in_rclone(remote, link, original):
    with remote(flags=[]) as table:
        (table / "table.csv").stat()
    assert link.requests < original.stat().st_size / (MEGABYTE / 2)


def test_head_fetches_little_more_than_the_first_row_group(remote, link, original):
    with remote() as table:
        assert subprocess.check_output(["head", table / "table.csv"]).count(b"\n") == 10
    assert link.bytes < original.stat().st_size / 2


def test_a_column_fetches_little_else(remote, link, original, cat):
    with remote() as table:
        text = (table / "columns/c5.csv").read_bytes()
    assert_same(text, cat(original / "columns/c5.csv", noindex=True))
    assert link.bytes < original.stat().st_size / 3


def test_the_index_survives_a_remount(remote, link, original):
    with remote() as table:
        size = (table / "table.csv").stat().st_size
    assert link.bytes >= original.stat().st_size
    with remote() as table:
        assert (table / "table.csv").stat().st_size == size
    assert link.bytes < MEGABYTE
