"""What where/ keeps, at the edges of each type."""

import math
import random
from datetime import datetime

from support import schema
from support.schema import DOUBLE, FLOAT, INT32, INT64, STRING
from support.steps import check_matches, numbered
from support.writer import write


def check(source, parquetfs, type_, values, conditions, **options):
    """Each value is a row group of its own, so that the statistics are as tight as can be."""
    table = write(source / "t.parquet", numbered(("a", type_, values)), group_rows=1)
    check_matches(
        parquetfs, table, {"a" + text: ids for text, ids in conditions.items()}, **options
    )


def millis(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


def test_nulls_and_empty_strings(source, parquetfs):
    conditions = {
        "=": [0],
        "!=": [1, 2, 3],
        '=""': [1],
        '!=""': [2, 3],
        "!=x": [1, 3],
        "~": [1, 2, 3],
    }
    conditions |= {'="x"': [2], '="""x"""': [3], '~"x"': [3], "<x": [1, 3]}
    check(source, parquetfs, STRING, [None, "", "x", '"x"'], conditions)


def test_integers_against_numbers_that_they_cannot_hold(source, parquetfs):
    conditions = {"=1.0": [2], "=1.5": [], "!=1.5": [0, 1, 2, 3], ">1.5": [3], "<=-0.5": [0, 1]}
    conditions |= {"<1e30": [0, 1, 2, 3], ">1e30": [], ">=-1e30": [0, 1, 2, 3], "<-inf": []}
    conditions |= {f">{2**63 - 1}": [], f"<{-(2**63)}": [], f"={2**63 - 2}": [], "=+01": [2]}
    check(source, parquetfs, INT64, [-(2**63), -1, 1, 2**63 - 1], conditions)


def test_unsigned_integers(source, parquetfs):
    conditions = {">-1": [0, 1, 2], "=-1": [], ">5": [1, 2], f"={2**64 - 1}": [2], "<=-0": [0]}
    check(source, parquetfs, schema.integer(64, False), [0, 2**63, 2**64 - 1], conditions)


def test_floats_compare_as_they_print(source, parquetfs):
    conditions = {"=8.57": [0], ">8.57": [4], "=8.569999694824219": [], ">8.5699999": [0, 4]}
    conditions |= {"=0": [1, 2], "=-0.0": [1, 2], "<0": [5], ">1e99": [4], "<1e-99": [1, 2, 5]}
    conditions |= {"=nan": [3], "!=nan": [0, 1, 2, 4, 5], "!=0": [0, 3, 4, 5], ">=inf": [4]}
    values = [8.57, 0.0, -0.0, math.nan, math.inf, -math.inf]
    check(source, parquetfs, FLOAT, values, conditions)


def test_dates_take_a_time_and_timestamps_a_date(source, parquetfs):
    conditions = {"=1970-01-02": [1], ">1970-01-01 00:00:01": [1], "<0000-01-01": [2]}
    check(source, parquetfs, schema.DATE, [0, 1, -(10**6)], conditions)
    conditions = {"=1970-01-02": [1, 2], ">=1970-01-02": [1, 2], "<9999-01-01": [0, 1, 2]}
    conditions |= {"=1970-01-02T00:00:00.000000001": [2], ">1970-01-02 01:00+01:00": [2]}
    day = 86_400 * 10**9
    check(source, parquetfs, schema.timestamp("NANOS"), [day - 1, day, day + 1], conditions)


def test_timestamps_follow_the_time_zone(source, parquetfs):
    printed = ["2024-03-31 01:59:59+01:00", "2024-03-31 03:00:00+02:00"]
    printed += ["2024-10-27 02:30:00+02:00", "2024-10-27 02:30:00+01:00"]
    conditions = {f"={text}": [row] for row, text in enumerate(printed)}
    conditions |= {"=2024-03-31 03:00": [1], "=2024-03-31 01:00Z": [1], "~ 03:": [1]}
    skipped, repeated = "2024-03-31 02:30", "2024-10-27 02:30"
    conditions |= {f"={skipped}": [], f">{skipped}": [1, 2, 3], f"<={skipped}": [0]}
    conditions |= {f"={repeated}": [2], ">=2024-10-27": [2, 3]}
    type_ = schema.timestamp("MILLIS", utc=True)
    check(source, parquetfs, type_, list(map(millis, printed)), conditions, tz="Europe/Paris")


def test_patterns_know_characters_in_any_locale(source, parquetfs):
    parquetfs.environment["LC_ALL"] = "C"
    conditions = {"~^.$": [0], "~^[[:upper:]]": [0], "~^東.$": [1], "~^[^a-z]+$": [0, 1]}
    conditions |= {"~\\\\xff": [2], "~^a.b$": [3], "~^b": [], "~\\<b": [3]}
    check(source, parquetfs, STRING, ["É", "東京", b"\xff", "a\nb"], conditions)


def test_a_pattern_that_would_backtrack_for_ever_is_answered(source, parquetfs):
    conditions = {"~^(a+)+$": [1], "~(a|aa)*(a*)*c": [], "~a.*a.*a.*a.*b": [0]}
    check(source, parquetfs, STRING, ["a" * 200_000 + "b", "a" * 200_000], conditions)


def test_ordinary_patterns_cross_long_values(source, parquetfs):
    words = "the café is open " * 60_000
    conditions = {
        "~the.*end$": [0],
        "~^[[:alpha:] ]+$": [0],
        "~^(\\w+ ?)+$": [0],
        "~\\w+[0-9]": [1],
    }
    conditions |= {"~é[a-z ]*1\\>": [1], "~^(.|\n)*end": [0], "~c.*o.*t.*[0-9]{2}": []}
    check(source, parquetfs, STRING, [words + "end", words + "x1 ."], conditions)


def test_a_runaway_match_is_refused(source, cat_error):
    text = "".join(random.Random(0).choices("ab", k=500_000))
    table = write(source / "t.parquet", numbered(("a", STRING, [text])))
    assert "backtracks too much" in cat_error(table / "where/a~a.*.{1900}[0-9]/table.csv")


def test_partitions_compare_as_numbers_where_both_sides_are(source, parquetfs):
    for row, value in enumerate(["9", "010", "1e2", "x", "__HIVE_DEFAULT_PARTITION__"]):
        write(source / f"k={value}/t.parquet", schema.Table(("id", INT32, [row])))
    conditions = {"k=10": [1], "k=100.0": [2], "k<9.5": [0], "k>w": [3], "k=": [4], "k~^0": [1]}
    check_matches(parquetfs, source / "_all", conditions)


def test_partitions_compare_as_times_and_booleans_however_they_are_spelled(source, parquetfs):
    values = ["2024-02-29", "2024-02-29T10:00:00", "2024-02-29 10%3A00%3A00.500000"]
    values += ["2024-03-01 00%3A00%3A00+0900", "2024-2-3", "True", "false"]
    for row, value in enumerate(values):
        write(source / f"k={value}/t.parquet", schema.Table(("id", INT32, [row])))
    conditions = {
        "k=2024-02-29": [0, 1, 2],
        "k!=2024-02-29": [3, 4, 5, 6],
        "k=2024-02-29 00:00": [0],
        "k=2024-02-29 10:00:00.5": [2],
        "k<2024-02-29 10:00:00.5": [0, 1, 4],
        "k<=2024-02-29": [0, 4],
        "k=2024-03-01": [3],
        "k=2024-02-29T15:00Z": [3],
        "k={true,FALSE}": [5, 6],
    }
    for step, rows in conditions.items():
        found = parquetfs.cat(source / "_all/where" / step / "columns/id.txt").split()
        assert sorted(map(int, found)) == rows, step


def test_each_file_compares_by_its_own_type(source, parquetfs):
    for row, (type_, value) in enumerate([(INT32, 10), (DOUBLE, 9.5), (STRING, "10.0")]):
        lists = ("l", schema.list_of(type_), [[value]])
        table = schema.Table(("id", INT32, [row]), ("a", type_, [value]), ("n", INT32, [9]), lists)
        write(source / f"{row}.parquet", table)
    conditions = {"a=10.0": [0, 2], "a>9": [0, 1, 2], "a!=abc": [0, 1, 2], "a~\\.": [1, 2]}
    conditions |= {"a=10": [0, 2], "a<9": [], "a>$.n": [0, 1, 2], "n>$.a": [], "l[]<9": []}
    for steps in ["_all", "_all/sort/id"]:
        check_matches(parquetfs, source / steps, conditions | {"l[0]=10": [0, 2]})
