"""each/, sort/, count/ and sample/: their edges, their limits, and tables of some size."""

import json
import math
import random
import signal
import subprocess
from collections import Counter

import pytest

from support import schema, small_lakes
from support.checks import check_random_reads, check_table, check_view
from support.mounts import cpu_ticks, is_idle, open_sources, write_endless
from support.oracle import render
from support.program import PATIENCE, assert_same, wait_until
from support.reshaping import counted, expanded, sorted_rows
from support.schema import DOUBLE, INT32, INT64, STRING, Table, list_of, map_of, required, struct
from support.tables import SMALL, write_large
from support.writer import write


def lines(text):
    return text.decode().splitlines()


def test_each_gives_elements_indexes_and_origins(source, cat):
    items = [[{"sku": "a"}, None], [], None]
    tags = [{"x": 1, "y": None}, None, {}]
    table = Table(
        ("items", list_of(struct(sku=STRING)), items), ("tags", map_of(STRING, INT32), tags)
    )
    path = write(source / "t.parquet", table)

    assert lines(cat(path / "each/items[]/select/_row,_index,items.sku")) == [
        *["_row,_index,items.sku", "1,0,a", "1,1,", "2,,", "3,,"]
    ]
    assert lines(cat(path / "each/tags/select/-items")) == [
        "tags.key,tags.value",
        "x,1",
        "y,",
        ",",
        ",",
    ]
    both = path / "each/items/select/i=_index,$/each/tags/where/_index=1/select/i,tags.key"
    assert lines(cat(both)) == ["i,tags.key", "0,y", "1,y"]


@pytest.mark.parametrize(
    "step, cause",
    [
        ("each/id", '"id" is a single value'),
        ("each/rider", '"rider" is a struct'),
        ("each/tags[0]", "expected a column or a struct's field"),
        ("each/$", "expected the name of a list or a map"),
        ("sort/id,-fair", 'position 5: no column "fair"; the nearest is "fare"'),
        ("sort/id,", "position 4: expected a column's name"),
        ("sort/$", "expected a column's name"),
        ("count/cty", 'count/cty: position 1: no column "cty"'),
        ("sample/many", "expected a number of rows"),
        ("sample/5%", "expected ,seed="),
        ("sample/5,seed=x", "expected a whole number"),
    ],
)
def test_mistakes(source, cat_error, step, cause):
    assert cause in cat_error(write(source / "t.parquet", SMALL) / step / "table.csv")


@pytest.mark.parametrize("step", ["each/tags", "sort/id", "count/id", "sample/2"])
def test_no_rows_keep_the_header(source, cat, step):
    path = write(source / "t.parquet", SMALL)
    empty = write(source / "empty.parquet", SMALL.take([]))
    header = lines(cat(path / step))[:1]
    assert lines(cat(path / "where/id>9" / step)) == lines(cat(empty / step)) == header


def test_descriptions_and_sheets(source, mount, cat):
    write(source / "t.parquet", SMALL)
    table = mount(source) / "t.parquet"
    assert (table / "each/tags/schema.txt").read_text().startswith("4 rows, 5 columns\n")
    described = json.loads((table / "count/city/metadata.json").read_text())
    assert [column["type"] for column in described["columns"]] == ["string", "int64"]
    same = write(source / "sorted/t.parquet", SMALL.take([2, 0, 1]))
    assert (table / "sort/-fare/sheets/t.xlsx").read_bytes() == cat(same / "sheets/t.xlsx")


def test_a_name_with_a_minus_wins(source, cat):
    path = write(source / "t.parquet", Table(("-a", INT32, [2, 1, 3]), ("a", INT32, [4, 5, 6])))
    assert lines(cat(path / "sort/-a/columns/a.txt")) == ["5", "4", "6"]
    assert lines(cat(path / 'sort/-"a"/columns/a.txt')) == ["6", "5", "4"]


def test_a_row_keeps_its_origin_when_sorted(source, cat):
    small_lakes.delta_commits(source / "lake")
    found = cat(source / "lake/_all/sort/-id/where/id>1/select/_file,_row,id/table.txt")
    assert lines(found) == ["b.pq\t1\t4", "a.pq\t3\t3"]


def test_files_of_different_types_sort_and_count_as_one(source, cat):
    millis, nanos = schema.timestamp("MILLIS"), schema.timestamp("NANOS")
    first = Table(
        ("n", INT32, [10, 2]),
        ("mixed", INT64, [10, -3]),
        ("number", INT64, [10, 2]),
        ("f", schema.FLOAT, [8.57, 1]),
        ("t", millis, [2, 1]),
        ("l", list_of(struct(a=INT32)), [[{"a": 1}], []]),
    )
    second = Table(
        ("n", INT64, [2, 2**40]),
        ("mixed", STRING, ["9.5", "-inf"]),
        ("number", DOUBLE, [9.5, 2]),
        ("f", DOUBLE, [8.57, 8.5699999]),
        ("t", nanos, [1_000_000, 1_500_000]),
        ("l", list_of(struct(b=STRING, a=INT64)), [[{"a": 0, "b": "x"}], None]),
    )
    write(source / "p=10/a.parquet", first)
    write(source / "p=9/a.parquet", second)

    def column(steps, name):
        return lines(cat(source / "_all" / steps / f"columns/{name}.txt"))

    assert column("sort/mixed", "mixed") == ["-inf", "-3", "9.5", "10"]
    assert column("sort/mixed/where/mixed>9", "mixed") == ["9.5", "10"]
    assert column("sort/-p,n", "n") == ["2", "10", "2", str(2**40)]
    assert column("sort/t,n/rows/3", "n") == [str(2**40)]
    assert column("sort/l[0].a/rows/1-2", "l") == ['[{"b":"x","a":0}]', '[{"b":null,"a":1}]']
    assert column("each/l", "l.a") == ["0", "", "1", ""]
    assert column("count/number", "number") == ["2.0", "9.5", "10.0"]
    assert column("count/f", "f") == ["8.57", "1.0", "8.5699999"]
    assert column("count/n", "count") == column("count/t", "count") == ["2", "1", "1"]


@pytest.mark.parametrize(
    "own, value, other",
    [
        (schema.timestamp("MILLIS"), 253402300799000, schema.timestamp("NANOS")),
        (INT64, 2**53 + 1, DOUBLE),
    ],
)
def test_a_value_that_the_other_files_type_cannot_hold_is_refused(
    source, cat_error, own, value, other
):
    write(source / "a.parquet", Table(("t", own, [value])))
    write(source / "b.parquet", Table(("t", other, [0])))
    assert "a.parquet: column t: a value does not fit" in cat_error(source / "_all/sort/t")


@pytest.mark.threads
def test_many_groups_and_keys_with_long_starts_in_common(source, cat):
    rng, rows = random.Random(1), 60_000
    words = [f"{'/' * 40}\0\1{rng.randrange(rows):x}" for _ in range(rows)]
    table = Table(("w", STRING, words), ("n", INT32, [rng.randrange(3) for _ in words]))
    path = write(source / "t.parquet", table, group_rows=7000, dictionary=True)
    assert_same(cat(path / "count/w,n", cache="1M", threads=4), render(counted(table)))
    order = sorted_rows(rows, [(INT32, table.columns[1][2], True), (STRING, words, False)])
    assert_same(cat(path / "sort/-n,w"), render(table.take(order)))
    assert_same(cat(path / "sort/-n,w/rows/9000-9100"), render(table.take(order[8999:9100])))


def test_statistics_hide_no_nan_from_a_top_ten(source, cat):
    values = [float(n) for n in range(5000)]
    values[3] = math.nan
    path = write(source / "t.parquet", Table(("f", DOUBLE, values)), group_rows=300)
    assert lines(cat(path / "sort/-f/rows/1-2/table.txt")) == ["nan", "4999.0"]


@pytest.mark.threads
def test_one_huge_list_among_short_ones_is_read_at_any_offset(source, mount):
    rng = random.Random(1)
    lists = [list(range(rng.randrange(4))) for _ in range(9000)]
    lists[5000] = list(range(90_000))
    table = Table(("note", STRING, [f"{n:080}" for n in range(9000)]), ("l", list_of(INT32), lists))
    write(source / "t.parquet", table, page_rows=1000)
    each, result = mount(source, cache="1M") / "t.parquet/each/l", expanded(table, 1, ())
    check_random_reads(each / "table.csv", render(result), rng)
    check_view(each / "table.csv", render(result), rng)
    check_table(each / "rows/20000-20100", result.take(range(19999, 20100)), rng)


def test_each_streams_rows_that_are_too_long_to_hold_together(source, cat):
    table = Table(("note", STRING, ["x" * 100_000]), ("l", list_of(INT32), [range(6000)]))
    path = write(source / "t.parquet", table)
    assert lines(cat(path / "each/l/where/note~^x/rows/-1/select/l/table.txt")) == ["5999"]
    assert lines(cat(path / "each/l/count/note/columns/count.txt")) == ["6000"]


@pytest.mark.parametrize("change", [-1, 1])
def test_each_loses_no_row_to_a_wrong_count_in_the_footer(source, cat_error, change):
    def miscount(footer):
        footer["row_groups"][0]["columns"][0]["meta_data"]["num_values"] += change

    table = Table(("l", list_of(INT32), [[1, 2], [3, 4]]))
    assert "t.parquet" in cat_error(
        write(source / "t.parquet", table, edit_footer=miscount) / "each/l"
    )


def test_samples_are_uniform_and_independent_of_the_layout(source, cat):
    table = Table(("n", required(INT32), range(100)))
    path = write(source / "t.parquet", table)
    drawn = Counter(lines(cat(*[path / f"sample/10,seed={seed}/table.txt" for seed in range(300)])))
    assert len(drawn) == 100 and sum((count - 30) ** 2 / 30 for count in drawn.values()) < 140
    for first in range(0, 100, 25):
        write(source / f"parts/{first}.parquet", table.take(range(first, first + 25)), group_rows=7)
    assert cat(source / "parts/_all/where/n>=0/sample/10") == cat(path / "sample/10")


def test_a_sample_reads_only_its_own_pages(source, cat):
    table = Table(("n", required(INT32), range(5000)))
    (chosen,) = map(int, lines(cat(write(source / "t.parquet", table) / "sample/1/table.txt")))

    def damage(page):
        if page.number != chosen // 500:
            page.body = bytes(len(page.body))
            page.header["data_page_header"]["encoding"] = "RLE_DICTIONARY"

    path = write(source / "damaged.parquet", table, page_rows=500, edit_page=damage)
    assert lines(cat(path / "sample/1/table.txt")) == [str(chosen)]


def test_what_does_not_fit_is_refused_but_its_first_rows_are_not(source, cat, cat_error):
    path = write_large(source / "t.parquet", 60)
    message = cat_error(path / "sort/-amount", cache="1M")
    assert "sort/ needs more than the limit of 40 MiB" in message
    assert all(advice in message for advice in ["narrow", "cache=", "sort(1)"])
    assert len(lines(cat(path / "sort/-amount/select/id,note/rows/1-10", cache="1M"))) == 11
    assert len(lines(cat(path / "sort/-amount/columns/id.txt", cache="1M"))) == 60 * 1999


@pytest.mark.parametrize("step", ["sort/n", "sample/9000000000"])
def test_endless_results_are_refused_before_any_row_is_read(source, cat_error, step):
    assert "needs more than the limit" in cat_error(write_endless(source / "t.parquet") / step)


def test_too_many_groups_are_refused(source, cat_error):
    path = write_large(source / "t.parquet", 100)
    assert "count/ needs more" in cat_error(path / "count/_row,note", cache="1M")


@pytest.mark.parametrize(
    "steps", ["count/n", "summary", "sort/_file/rows/1-9", "where/n~1/sample/9"]
)
def test_work_stops_with_its_caller(source, mount, steps):
    write_endless(source / "t.parquet")
    m = mount(source, noindex=True)
    with subprocess.Popen(["stat", m / "t.parquet" / steps / "table.csv"]) as caller:
        before = cpu_ticks(m)
        wait_until(lambda: cpu_ticks(m) > before + 5)
        caller.send_signal(signal.SIGINT)
        assert caller.wait(PATIENCE) == -signal.SIGINT
    wait_until(lambda: is_idle(m), 10)
    assert not open_sources(m, source)


def test_nothing_is_written_to_disk(source, parquetfs, mount):
    write_large(source / "t.parquet", 40)
    m = mount(source)
    assert (m / "t.parquet/sort/amount/columns/id.csv").stat().st_size > 40 * 1999
    m.unmount()
    assert not [path for path in parquetfs.cache_home.rglob("*") if path.is_file()]
