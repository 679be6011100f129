"""schema.txt and metadata.json."""

import json

from support import schema
from support.schema import INT32, INT64, STRING, Table, required
from support.tables import SMALL
from support.writer import write


def test_schema(source, cat):
    assert cat(write(source / "t.parquet", SMALL) / "schema.txt").decode() == (
        "3 rows, 5 columns\n"
        "\n"
        "id          int64         not null\n"
        "city        string        nullable\n"
        "fare        float64       nullable\n"
        "rider.name  string        nullable\n"
        "tags        list<string>  nullable\n"
    )


def test_type_names(source, cat):
    types = {
        "boolean": schema.BOOLEAN,
        "uint8": schema.integer(8, signed=False),
        "float16": schema.FLOAT16,
        "decimal(30, 4)": schema.decimal(30, 4),
        "date": schema.DATE,
        "time(ms, not UTC)": schema.time("MILLIS"),
        "timestamp(ns, UTC)": schema.timestamp("NANOS", utc=True),
        "timestamp(ns, not UTC, int96)": schema.INT96,
        "interval": schema.INTERVAL,
        "uuid": schema.UUID,
        "string (enum)": schema.ENUM,
        "binary(3)": schema.fixed(3),
        "map<string not null, struct<a: int32>>": schema.map_of(STRING, schema.struct(a=INT32)),
    }
    table = Table(*[(f"c{i}", type_, [None]) for i, type_ in enumerate(types.values())])
    found = json.loads(cat(write(source / "t.parquet", table) / "metadata.json"))
    assert [column["type"] for column in found["columns"]] == list(types)


def test_metadata_of_a_file(source, cat):
    table = Table(
        ("price", schema.decimal(9, 2), [1230, -5, None]),
        ("day", required(schema.DATE), [0, 1, 365]),
        ("ratio", schema.DOUBLE, [0.5, float("inf"), 1.5]),
    )
    options = {"group_rows": 2, "codec": "GZIP", "metadata": {"origin": "a test"}}
    path = write(source / "t.parquet", table, **options)
    found = json.loads(cat(path / "metadata.json"))
    assert (found["rows"], found["bytes"]) == (3, path.stat().st_size)
    assert found["columns"][1] == {"name": "day", "type": "date", "nullable": False}
    assert found["writer"] == "parquet-mr version 1.16.0 (parquetfs tests)"
    assert found["key_values"] == {"origin": "a test"}
    assert [group["rows"] for group in found["row_groups"]] == [2, 1]
    chunks = found["row_groups"][0]["columns"]
    assert chunks[0]["codec"] == "GZIP" and "PLAIN" in chunks[0]["encodings"]
    assert [chunk["statistics"] for chunk in chunks] == [
        {"values": 2, "nulls": 0, "min": -0.05, "max": 12.3},
        {"values": 2, "nulls": 0, "min": "1970-01-01", "max": "1970-01-02"},
        {"values": 2, "nulls": 0, "min": 0.5, "max": "inf"},
    ]


def test_users_bytes_stay_text(source, cat):
    odd = b'"\n\x1b\x00\xff'

    def rename(footer):
        footer["schema"][1]["name"] = odd

    table = Table(("a", STRING, [odd]))
    path = write(source / "t.parquet", table, metadata={odd: odd}, edit_footer=rename)
    text = '"\n\x1b\\x00\\xff'
    found = json.loads(cat(path / "metadata.json").decode())
    assert found["columns"][0]["name"] == text
    assert found["key_values"] == {text: text}
    assert found["row_groups"][0]["columns"][0]["statistics"]["min"] == text
    assert cat(path / "schema.txt").splitlines()[2].startswith(rb'"\x0a\x1b\x00\xff  string')


def test_an_unreadable_column_is_still_described(source, cat, cat_error):
    path = write(source / "t.parquet", SMALL, codec="LZO")
    assert "LZO" in cat_error(path)
    assert b"LZO" in cat(path / "metadata.json")
    assert cat(path / "schema.txt").startswith(b"3 rows, 5 columns\n")


def test_steps_describe_their_own_rows_and_columns(source, cat):
    step = write(source / "t.parquet", SMALL) / "where/id>1/select/town=city"
    assert cat(step / "schema.txt") == b"2 rows, 1 column\n\ntown  string  nullable\n"
    found = json.loads(cat(step / "metadata.json"))
    assert (found["rows"], [column["name"] for column in found["columns"]]) == (2, ["town"])


def test_a_data_set_lists_its_files(source, cat):
    for year, rows in [(2023, 1), (2024, 2)]:
        write(source / f"year={year}/a.parquet", Table(("n", INT64, range(rows))))
    found = json.loads(cat(source / "_all/metadata.json"))
    assert found["rows"] == 3
    assert [column["name"] for column in found["columns"]] == ["n", "year"]
    assert [(file["path"], file["stored_rows"]) for file in found["files"]] == [
        ("year=2023/a.parquet", 1),
        ("year=2024/a.parquet", 2),
    ]
