"""Memory stays near the budget, and work stays near what was asked for."""

import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.checks import check_random_reads
from support.mounts import write_endless
from support.oracle import render
from support.program import assert_same, is_sanitized, wait_until
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, required, struct
from support.tables import large_text, write_large
from support.writer import write

ALLOWED_OVER_BUDGET = 64  # MiB


def peak_mebibytes(mounted):
    status = Path(f"/proc/{mounted.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


@pytest.mark.unsanitized
def test_many_readers_stay_within_the_budget(source, mount):
    mounted = mount(write_large(source / "t.parquet", 96), cache="16M")
    text, readers, step = large_text(96), 32, 1 << 17
    share = len(text) // readers

    def read_share(number):
        descriptor = os.open(mounted / "table.csv", os.O_RDONLY)
        offsets = range(number * share, (number + 1) * share, step)
        same = all(os.pread(descriptor, step, at) == text[at : at + step] for at in offsets)
        os.close(descriptor)
        return same

    assert (mounted / "table.csv").stat().st_size == len(text)
    with ThreadPoolExecutor(readers) as pool:
        assert all(pool.map(read_share, range(readers)))
    assert peak_mebibytes(mounted) < 16 + ALLOWED_OVER_BUDGET


@pytest.mark.threads
def test_pages_that_do_not_fit_together_are_not_decoded_for_every_block(source, mount):
    """Sixty columns of one page each, about 1 MB, and small ones of every shape beside them."""
    rng, rows = random.Random(1), 250
    long = [rng.randbytes(2100).hex() if rng.random() < 0.95 else None for _ in range(rows)]
    lists = [rng.choice([None, [], [1], [None, 2, 3]]) for _ in range(rows)]
    table = Table(
        ("id", INT64, range(rows)),
        *[(f"c{number}", STRING, long[number:] + long[:number]) for number in range(60)],
        ("nested", struct(numbers=list_of(INT32)), [{"numbers": each} for each in lists]),
    )
    path = write(source / "t.parquet", table, statistics=False)
    text = render(table)

    mounted = mount(path, cache="8M")
    assert_same((mounted / "table.csv").read_bytes(), text)
    assert mounted.status()["bytes_read"] < 12 * path.stat().st_size
    check_random_reads(mount(path, cache="8M") / "table.csv", text, rng, reads=3)


def wide_numbers():
    """12,000 columns."""
    values = [list(range(start, start + 30)) for start in range(1000, 1100)]
    return Table(*[(f"c{n}", required(INT32), values[n % 100]) for n in range(12_000)]), 3


def embeddings():
    rng = random.Random(1)
    vectors = [[rng.random() for _ in range(768)] for _ in range(200)]
    return Table(("vector", list_of(required(DOUBLE)), vectors)), 40


def long_strings():
    """Pages of 30 MB."""
    return Table(("text", required(STRING), [f'{n:05}"' + "x" * 50_000 for n in range(600)])), 6


@pytest.mark.threads
@pytest.mark.parametrize("shape", [wide_numbers, embeddings, long_strings])
def test_many_threads_stay_within_the_budget(source, mount, cat, shape):
    table, repeat = shape()
    path = write(source / "t.parquet", table, repeat=repeat, statistics=False)
    mounted = mount(path, cache="64M", threads=32)
    text = subprocess.check_output(["cat", mounted / "table.txt"])
    assert text == cat(path / "table.txt", threads=1)
    assert mounted.status()["bytes_read"] < 2 * path.stat().st_size
    assert is_sanitized() or peak_mebibytes(mounted) < 64 + ALLOWED_OVER_BUDGET + 30


def test_a_block_that_is_half_read_outstays_the_pages(source, mount):
    """The pages that are pinned fill the cache, and a block takes many reads."""
    table, repeat = wide_numbers()
    path = write(source / "t.parquet", table, repeat=repeat, statistics=False)
    mounted = mount(path, cache="64M", threads=1)
    subprocess.check_output(["cat", mounted / "table.txt"])
    assert mounted.status()["bytes_read"] < 1.1 * path.stat().st_size


@pytest.mark.threads
@pytest.mark.parametrize("threads", [2, 8])
def test_threads_that_meet_in_large_pages_decode_each_about_once(source, mount, threads):
    """Each page is more than a task, so the thread that would wait decodes the next."""
    texts = [f"{n:05}" + "x" * 20_000 for n in range(2500)]
    table = Table(("text", required(STRING), texts))
    path = write(source / "t.parquet", table, page_rows=250, statistics=False)
    mounted = mount(path, threads=threads)
    assert subprocess.check_output(["cat", mounted / "table.txt"]).decode().split() == texts
    assert mounted.status()["bytes_read"] < 1.5 * path.stat().st_size


def read_at_once(mounted, paths):
    def read(path):
        return subprocess.run(["cat", mounted / path], capture_output=True).stdout

    with ThreadPoolExecutor(len(paths)) as pool:
        return list(pool.map(read, paths))


@pytest.mark.threads
def test_large_sorts_take_turns_within_the_budget(source, mount):
    """Each fills most of the budget."""
    mounted = mount(write_large(source / "t.parquet", 48), cache="64M", threads=32)
    keys = ["id", "-id", "amount", "-amount"]
    texts = read_at_once(mounted, [f"sort/{key}/columns/note.txt" for key in keys])
    assert is_sanitized() or peak_mebibytes(mounted) < 64 + ALLOWED_OVER_BUDGET
    expected = sorted((mounted / "columns/note.txt").read_bytes().splitlines())
    assert all(sorted(text.splitlines()) == expected for text in texts)


@pytest.mark.threads
def test_large_builds_that_need_each_other_all_end(source, mount, cat):
    path = write_large(source / "t.parquet", 6)
    views = [
        "sort/note/columns/id.txt",
        "sort/note/columns/note.txt",
        "sort/note/sort/-amount/table.csv",
        "sort/note/count/_row,note/table.csv",
        "count/_row,note/sort/note/table.csv",
    ]
    texts = read_at_once(mount(path, cache="40M", threads=8), views)
    assert texts == [cat(path / view) for view in views]


@pytest.mark.threads
def test_refused_counts_stay_within_the_budget(source, mount):
    mounted = mount(write_large(source / "t.parquet", 120), cache="64M", threads=32)
    steps = [f"count/_row,note,{other}" for other in ["id", "amount", "_file"]]
    assert not any(read_at_once(mounted, [f"{step}/table.txt" for step in steps]))
    assert "count/ needs more than the limit of 64 MiB" in mounted.log()
    assert is_sanitized() or peak_mebibytes(mounted) < 64 + ALLOWED_OVER_BUDGET


@pytest.mark.threads
def test_the_result_of_a_reader_that_pauses_makes_way_for_another(source, mount, cat):
    path = write_large(source / "t.parquet", 48)
    mounted = mount(path, cache="64M")
    with open(mounted / "sort/id/table.csv", "rb") as paused:
        start = paused.read(100)
        assert len((mounted / "sort/-id/table.csv").read_bytes()) == len(large_text(48))
        assert_same(start + paused.read(), cat(path / "sort/id"))
    assert is_sanitized() or peak_mebibytes(mounted) < 64 + ALLOWED_OVER_BUDGET


def test_a_sort_that_does_not_fit_beside_its_input_is_refused(source, cat_error):
    path = write_large(source / "t.parquet", 30)
    message = cat_error(path / "sort/id/sort/-amount", cache="40M")
    assert "sort/ does not fit in the limit of 40 MiB of memory beside" in message


@pytest.mark.threads
def test_a_small_sort_does_not_wait_for_a_large_build(source, mount):
    """The large one has its turn for good: the rows of its second file never end."""
    notes = [f"{n:07}" + "x" * 500 for n in range(8000)]
    write(source / "a.parquet", Table(("n", INT64, range(3))))
    write(source / "all/1.parquet", Table(("note", STRING, notes)))
    write_endless(source / "all/2.parquet")
    mounted = mount(source, cache="40M")
    with subprocess.Popen(["cat", mounted / "all/_all/count/note,n/table.csv"]) as large:
        try:
            wait_until(lambda: mounted.status()["bytes_read"] > 4_000_000)
            assert (mounted / "a.parquet/sort/-n/table.txt").read_text() == "2\n1\n0\n"
            assert large.poll() is None
        finally:
            large.kill()


@pytest.mark.threads
def test_the_default_budget_grows_while_readers_need_it(source, mount):
    """The current pages of 200 columns are 280 MB."""
    rows, readers = 160, 16
    values = [f"{row:03}" + "x" * 8750 for row in range(rows)]
    table = Table(*[(f"c{n}", required(STRING), values) for n in range(200)])
    path = write(source / "t.parquet", table, statistics=False)
    mounted = mount(path)
    line = len(values[0] * 200) + 200

    def read_share(number):
        with open(mounted / "table.txt", "rb") as file:
            file.seek(number * rows // readers * line)
            return [file.read(line)[:3] for _ in range(rows // readers)]

    with ThreadPoolExecutor(readers) as pool:
        starts = sum(pool.map(read_share, range(readers)), [])
    assert starts == [value[:3].encode() for value in values]
    assert mounted.status()["bytes_read"] < 3 * path.stat().st_size
    wait_until(lambda: mounted.status()["cache"]["used"] <= 256 << 20)


def test_a_batch_that_is_too_large_is_split(source, cat):
    """The footer gives no hint that a small dictionary makes 40 MB of one batch."""
    table = Table(("words", list_of(STRING), [["x" * 5000] * 4] * 2000))
    assert_same(cat(write(source / "t.parquet", table, dictionary=True)), render(table))


@pytest.mark.parametrize("page_index", [True, False])
def test_the_offset_index_finds_a_row_of_lists(source, mount, page_index):
    rows = 30_000
    table = Table(("numbers", list_of(INT64), [[row, -row] for row in range(rows)]))
    path = write(source / "t.parquet", table, page_rows=3000, page_index=page_index)
    mounted = mount(path)
    assert (mounted / "rows/-1/table.txt").read_text() == f"[{rows - 1},{1 - rows}]\n"
    assert (mounted.status()["bytes_read"] < path.stat().st_size / 2) == page_index


def test_a_second_view_of_a_small_table_reads_no_source(source, mount):
    mounted = mount(write_large(source / "t.parquet", 20))
    assert_same((mounted / "table.csv").read_bytes(), large_text(20))
    before = mounted.status()["bytes_read"]
    assert (mounted / "columns/note.txt").read_bytes()
    assert mounted.status()["bytes_read"] == before
