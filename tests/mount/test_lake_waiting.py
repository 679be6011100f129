"""Work on a lake's log and deletes ends when nobody waits for it any more."""

import json
import subprocess
import time

import pytest

from support import delta
from support.datasets import ids
from support.iceberg import IcebergTable, field
from support.mounts import cpu_ticks, write_endless
from support.program import PATIENCE, is_sanitized, wait_until
from support.schema import Table


def write_long_commit(folder):
    lake = delta.DeltaTable(folder)
    commit = lake.commit(delta.protocol(), delta.metadata(delta.field("id", "long")))
    line = json.dumps({"commitInfo": [{}] * 50}, separators=",:") + "\n"
    commit.write_text(commit.read_text() + line * 400_000)


def write_endless_scan(folder):
    """To find what an equality delete removes, all of the data file's keys are read."""
    lake = IcebergTable(folder, field(1, "n", "long"))
    mapping = [{"field-id": 1, "names": ["n"]}]
    lake.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    lake.commit(lake.write("a.pq", Table()))
    write_endless(folder / "a.pq")
    lake.commit(lake.equality_deletes(ids(1), [1]))


@pytest.mark.unsanitized
@pytest.mark.parametrize("write", [write_long_commit, write_endless_scan])
def test_the_work_ends_with_its_caller(source, mount, write):
    """It counts the server's CPU time, which a busy machine does not stretch."""
    write(source)
    m = mount(source)
    before = cpu_ticks(m)
    with subprocess.Popen(["stat", m / "_all/table.csv"]) as caller:
        wait_until(lambda: cpu_ticks(m) > before + 10)
        caller.kill()
        before = cpu_ticks(m)
        assert caller.wait(PATIENCE) < 0
    time.sleep(0.6)
    assert cpu_ticks(m) - before <= 20  # hundredths of a second


@pytest.mark.threads
@pytest.mark.parametrize("name", ["table.csv", "table.tsv", "columns/"])
def test_a_second_caller_can_be_killed_while_the_first_still_waits(source, mount, name):
    write_long_commit(source)
    m = mount(source)
    before = cpu_ticks(m)
    with subprocess.Popen(["stat", m / "_all/table.csv"], stdout=subprocess.PIPE) as first:
        wait_until(lambda: cpu_ticks(m) > before + 2)
        with subprocess.Popen(["ls", "-l", f"{m.path}/_all/{name}"]) as second:
            time.sleep(0.05)
            second.kill()
        assert first.poll() is None
        if name == "table.csv" and not is_sanitized():
            assert b"Size: 3 " in first.communicate()[0]
        first.kill()
