"""Many readers, and long walks. Variables make the runs as long as docs/reliability.md says."""

import errno
import itertools
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.mounts import open_files, open_sources, replace, resident_megabytes
from support.program import PATIENCE, wait_until
from support.tables import SMALL, large_text, write_large
from support.writer import write

SECONDS = float(os.environ.get("STRESS_SECONDS", 2))
PAUSE = float(os.environ.get("STRESS_PAUSE", 0))  # after each second of work
FILES = int(os.environ.get("STRESS_FILES", 0))
STEPS = int(os.environ.get("STRESS_STEPS", 36_000))
READERS, TABLES, VERSIONS, MEGABYTES = 32, 3, 3, 3
SLACK_MEGABYTES = 8
FIRST_PRUNING = 24_576  # MAX_INODES


@pytest.fixture
def mount(mount):
    """The long forms outlast the watchdog."""

    def start(*arguments, **options):
        m = mount(*arguments, **options)
        if any(name.startswith("STRESS_") for name in os.environ):
            m.watchdog.cancel()
        return m

    return start


def rest():
    """All threads rest at the same time, so that they also work at the same time."""
    phase = time.monotonic() % (1 + PAUSE)
    if phase > 1:
        time.sleep(1 + PAUSE - phase)


def read_at_random(path, texts, rng):
    """Every read of one open file must come from the same version."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        if error.errno == errno.ESTALE:  # replaced again during the kernel's one retry
            return 0
        raise
    try:
        for _ in range(4):
            size = rng.choice([100, 5000, 300_000])
            at = rng.choice([rng.randrange(len(texts[0])), len(texts[0]) - rng.randrange(size)])
            found = os.pread(descriptor, size, at)
            texts = [text for text in texts if text[at : at + size] == found]
            assert texts, f"{len(found)} wrong bytes for {size} at {at} of {path}"
        assert os.fstat(descriptor).st_size in map(len, texts)
    finally:
        os.close(descriptor)
    return 1


@pytest.mark.threads
def test_readers_get_only_right_bytes_while_sources_are_replaced(mount, source, tmp_path):
    texts, versions = [], []
    for seed in range(VERSIONS):
        write_large(tmp_path / "version", MEGABYTES, seed)
        versions.append((tmp_path / "version").read_bytes())
        texts.append(large_text(MEGABYTES, seed))
    for number in range(TABLES):
        replace(source / f"{number}.parquet", versions[0])
    m = mount(source, cache="64K")
    descriptors = len(open_files(m))
    end = time.monotonic() + SECONDS

    def keep_reading(seed):
        rng, done = random.Random(seed), 0
        while not done or time.monotonic() < end:
            view = rng.choice(["table.csv", "rows/1-/table.csv"])
            done += read_at_random(m / f"{rng.randrange(TABLES)}.parquet/{view}", texts, rng)
            rest()

    rng, memory = random.Random(0), []
    with ThreadPoolExecutor(READERS) as pool:
        readers = [pool.submit(keep_reading, seed) for seed in range(READERS)]
        while time.monotonic() < end:
            replace(source / f"{rng.randrange(TABLES)}.parquet", rng.choice(versions))
            memory.append(resident_megabytes(m))
            time.sleep(0.05)
            rest()
        for reader in readers:
            reader.result()

    wait_until(lambda: not open_sources(m, source) and len(open_files(m)) <= descriptors)
    quarter = len(memory) // 4
    peaks = [max(memory[n * quarter : (n + 1) * quarter], default=0) for n in range(4)]
    print("peak MB in each quarter:", *map(round, peaks))
    if SECONDS >= 60:
        assert peaks[3] < peaks[1] * 1.1 + SLACK_MEGABYTES


def assert_flat(m, rounds):
    """Memory stops growing once the first two thirds of the rounds have filled the caches."""
    memory = [resident_megabytes(m) for _ in rounds]
    print("MB after each round:", *map(round, memory))
    assert memory[-1] < memory[len(memory) * 2 // 3 - 1] + SLACK_MEGABYTES


@pytest.mark.unsanitized
def test_distinct_step_paths_leave_memory_flat(mount, source):
    (source / "home").mkdir()
    write(source / "t.parquet", SMALL)
    m = mount(source, cache="1M")

    def rounds(count=6):
        steps = f"{m.path}/t.parquet/rows"
        padding = "0" * 900  # so that inodes which were never freed would soon show
        for first in range(1, count + 1):
            for last in range(count, count + STEPS // count):
                os.stat(f"{steps}/{padding}{first}-{last}")
                if last % 500 == 0:
                    time.sleep(0.01)  # on a busy machine, pruning would fall behind for a while
            yield

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", "cat; env pwd -P"], cwd=m / "home", **pipes) as shell:
        assert_flat(m, rounds())
        assert os.readlink(f"/proc/{shell.pid}/cwd") == str(m / "home")


@pytest.mark.unsanitized
def test_sigterm_ends_the_mount_while_it_prunes(mount, source):
    write(source / "t.parquet", SMALL)
    m = mount(source, cache="1M")
    steps = os.open(m / "t.parquet/rows", os.O_PATH)
    with pytest.raises(OSError):
        for last in itertools.count(1):
            os.stat(f"1-{last}", dir_fd=steps)
            if last == FIRST_PRUNING + 200:
                m.process.terminate()
    os.close(steps)
    assert m.process.wait(PATIENCE) == 0


@pytest.mark.unsanitized
def test_a_walk_leaves_memory_and_descriptors_flat(mount, source):
    folders = [source / str(number) for number in range(10)]
    for folder in folders:
        folder.mkdir()
        write(folder / "0.parquet", SMALL)
        for number in range(1, max(FILES // len(folders), 20)):
            os.link(folder / "0.parquet", folder / f"{number}.parquet")
    m = mount(source, cache="1M", list="table")
    descriptors = len(open_files(m))

    def rounds():
        for folder in folders:
            found = subprocess.check_output(["grep", "-r", "Paris", m / folder.name])
            assert len(found.splitlines()) == len(os.listdir(folder))
            yield

    assert_flat(m, rounds())
    wait_until(lambda: len(open_files(m)) <= descriptors)
