"""Inputs for the fuzz targets to start from.

seeds.py FOLDER    writes FOLDER/TARGET/seed-N for every target
"""

import base64
import json
import random
import struct
import sys
import tempfile
from pathlib import Path

from support import avro, deletion_vectors, schema, small_lakes, thrift, variant
from support import value_encodings as encode
from support.convention_cases import CASES
from support.conventions import pandas_keys
from support.generate import ALL_TYPES, Generator
from support.schema import Table, annotated, as_bytes, repeated, required
from support.tables import SMALL
from support.writer import leaves, to_bytes

SEPARATOR = b"\n--\n"
NUMBERS = [n * n * n % 1009 - 300 for n in range(150)]
WORDS = [b"stem-%d" % (n // 3) * (n % 4) for n in range(40)]
KEYS = variant.metadata([b"a", b"b", b"c"], 1)


def variant_values():
    sizes = {id_: struct.calcsize(code) for id_, (code, _) in variant.FIXED_SIZE.items()}
    sizes |= {id_: 1 + width for id_, width in variant.DECIMAL_WIDTHS.items()}
    values = [variant.primitive(id_, bytes(range(2, 2 + size))) for id_, size in sizes.items()]
    values += [variant.primitive(id_, b'\2\0\0\0"\xff') for id_ in variant.BYTE_STRINGS]
    values += [variant.primitive(0), variant.primitive(1), variant.short_string(b"text")]
    inner = variant.object_({0: values[0], 2: variant.array(values[:3], 1)}, 1)
    return [*values, variant.array(values, 2), variant.object_({1: inner})]


def wkb():
    def shape(code, body, order="<"):
        return struct.pack(order + "BI", order == "<", code) + body

    point = shape(1, struct.pack("<2d", 1.5, -2))
    ring = struct.pack("<I6d", 3, 0, 0, 1, 0.25, 0, 0)
    line, polygon = shape(2, ring), shape(3, struct.pack("<I", 2) + ring * 2)
    many = [shape(4 + i, b"\2\0\0\0" + one * 2) for i, one in enumerate([point, line, polygon])]
    return [
        *[point, line, polygon, *many],
        shape(7, b"\3\0\0\0" + b"".join(many)),
        shape(3001, struct.pack(">4d", 1, 2, 3, 4), ">"),
        shape(0xA0000001, struct.pack("<I3d", 4326, 1, 2, 3)),
    ]


def bson():
    def document(*elements):
        body = b"".join(bytes([kind]) + b"k\0" + value for kind, value in elements) + b"\0"
        return struct.pack("<i", len(body) + 4) + body

    text = b"\3\0\0\0hi\0"
    sizes = {1: 8, 6: 0, 7: 12, 8: 1, 9: 8, 10: 0, 16: 4, 17: 8, 18: 8, 19: 16, 127: 0, 255: 0}
    elements = [(kind, b"\1" * size) for kind, size in sizes.items()]
    elements += [(2, text), (13, text), (14, text), (5, b"\2\0\0\0\0ab"), (11, b"a*\0i\0")]
    nested = document((3, document(*elements[:4])), (4, document(*elements[4:])))
    return [*map(document, elements), nested]


def encoded_columns():
    """A table of one column, and its writer's options, for each encoding and codec."""
    floats = [n / 100 for n in NUMBERS[:40]] + [float("nan")]
    codes = [b"%04d" % n for n in range(40)]
    flags = [n > 0 for n in NUMBERS] + [True] * 20
    wide = [n * 2**45 + 1 for n in NUMBERS]
    for type_, values, encoding, data in [
        (schema.INT32, NUMBERS, "DELTA_BINARY_PACKED", encode.delta(NUMBERS, 32)),
        (schema.INT64, wide, "DELTA_BINARY_PACKED", encode.delta(wide)),
        (schema.STRING, WORDS, "DELTA_LENGTH_BYTE_ARRAY", encode.delta_lengths(WORDS)),
        (schema.STRING, WORDS, "DELTA_BYTE_ARRAY", encode.delta_prefixes(WORDS)),
        (schema.fixed(4), codes, "DELTA_BYTE_ARRAY", encode.delta_prefixes(codes)),
        (schema.fixed(4), codes, "BYTE_STREAM_SPLIT", encode.split(codes)),
        (schema.FLOAT, floats, "ALP", encode.alp(floats, "f", 2, 0)),
        (schema.DOUBLE, floats, "ALP", encode.alp(floats, "d", 4, 2)),
        (schema.BOOLEAN, flags, "RLE", encode.rle_booleans(flags)),
    ]:
        options = {"version": 2, "edit_page": encode.encoded_as(encoding, data)}
        yield Table(("a", type_, [*values, None])), options
    for codec in ["SNAPPY", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"]:
        options = {"codec": codec, "edit_page": encode.stored_as(codec)}
        yield Table(("a", schema.INT32, range(20))), options
    lists = [[n % 7, None][: n % 3] * (n % 5) for n in range(60)]
    for options in [{}, {"dictionary": True}, {"version": 2, "codec": "GZIP", "checksums": True}]:
        yield Table(("a", schema.list_of(schema.INT32), lists)), options
        yield Table(("a", schema.STRING, [*WORDS, None])), options
    yield Table(("a", schema.BOOLEAN, flags)), {}


def odd_schemas():
    shredded = schema.struct(value=schema.BINARY, typed_value=schema.INT32)
    typed = schema.struct(a=required(shredded))
    members = {"metadata": required(schema.BINARY), "value": schema.BINARY}
    for typed_value, value in [
        (typed, {"a": {"typed_value": 4}}),
        (schema.list_of(required(shredded)), [{"typed_value": 4}, {"value": b"\0"}]),
    ]:
        type_ = schema.struct(**members, typed_value=typed_value)
        rows = [{"metadata": KEYS, "typed_value": value}, {"metadata": KEYS, "value": b"\4"}, None]
        yield Table(("a", annotated(type_, logicalType={"VARIANT": {}}), rows)), {}
    two_level = annotated(schema.struct(array=repeated(schema.INT32)), converted_type="LIST")
    legacy = schema.struct(x=repeated(schema.struct(y=two_level)), empty=schema.struct())
    yield Table(("a", legacy, [{"x": [{"y": {"array": [1, 2]}}, {}]}, None])), {}
    geo = json.dumps({"columns": {"a": {"encoding": "WKB"}}})
    yield Table(("a", schema.BINARY, wkb()[:3])), {"metadata": {"geo": geo}}
    yield Table(("a", annotated(schema.BINARY, converted_type="BSON"), bson()[:3])), {}


def with_bloom_filter(type_, values):
    """The filter, of one block that admits everything, lies after the values as padding."""
    bloom = b"\x15\x40" + b"\x1c\x1c\0\0" * 3 + b"\0" + b"\xff" * 32

    def point_to_it(footer):
        chunk = footer["row_groups"][0]["columns"][0]["meta_data"]
        end = chunk["data_page_offset"] + chunk["total_compressed_size"]
        chunk.update(bloom_filter_offset=end - len(bloom), bloom_filter_length=len(bloom))

    def append_it(page):
        encode.set_body(page, page.body + bloom)

    return Table(("a", type_, values)), {"edit_page": append_it, "edit_footer": point_to_it}


def file():
    rng = random.Random(1)
    generator = Generator(rng)
    tables = [*encoded_columns(), *odd_schemas(), (SMALL, {})]
    tables += [with_bloom_filter(schema.INT64, [1, 3]), with_bloom_filter(schema.STRING, "13")]
    tables += [(case.table, case.settings) for case in CASES.values()]
    for type_ in [*ALL_TYPES, *[generator.type(2) for _ in range(20)]]:
        options = {"dictionary": rng.random() < 0.5, "version": rng.choice([1, 2])}
        options |= {"page_index": True, "page_rows": 4, "group_rows": rng.choice([8, 12])}
        tables.append((Table(("a", type_, generator.values(type_, 12))), options))
    return [to_bytes(table, **options) for table, options in tables]


def footer_of(data):
    return data[-8 - int.from_bytes(data[-8:-4], "little") : -8]


def footer():
    return [footer_of(data) for data in file()]


def pair():
    described = [(case.table, case.writer, case.metadata) for case in CASES.values()]
    described.append((SMALL, "", pandas_keys(("i", range(SMALL.rows)))))
    return [
        SEPARATOR.join([footer_of(to_bytes(table, created_by=writer))[:-1], *map(as_bytes, item)])
        for table, writer, keys in described
        for item in keys.items()
    ]


def arrow():
    texts = [case.metadata.get("ARROW:schema") for case in CASES.values()]
    return [base64.b64decode(text) for text in texts if text]


def period():
    names = {case.name: case.values[-1][1] for case in CASES.values() if "period(" in case.name}
    return [name[7:-1].encode() + SEPARATOR + text.encode() for name, text in names.items()]


def pages_of(table, options):
    (leaf,) = leaves((table.columns[0][:2],))
    physical = thrift.ENUMS["Type"].split().index(leaf.type.physical)
    codec = thrift.ENUMS["Codec"].split().index(options.get("codec", "UNCOMPRESSED"))
    head = [physical, leaf.type.length or 1, leaf.max_definition, leaf.max_repetition, codec]
    pages = []
    to_bytes(table, **options | {"edit_page": pages.append})
    for page in pages:
        if edit := options.get("edit_page"):
            edit(page)
        yield bytes(head) + thrift.encode("PageHeader", page.header) + page.body


def page():
    return [seed for table, options in encoded_columns() for seed in pages_of(table, options)]


def path():
    steps = """rows/2-5 rows/990- rows/-3 select/id,who=rider.name,items[].price,items[0]
        select/$.rider,"note" where/city=Paris where/fare>=10.5/rows/-2 where/city~^P(a|o)+r
        where/pickup<2024-01-02%2003:04:05 where/note= where/note!="" where/items[0].price<=3
        where/city={Paris,'Oslo'}/or/fare<>5 where/id!={1,2}/or/_row==3 where/fare>$.rider.rating
        where/items[].price>$['id'] where/items[].name=~'(?i)^T' where/*=5 where/*~[[:alpha:]].*\\>
        where/note!~(?i:a|b){2,} where/pickup=2024-03-01 where/city=a,b&c|d where/city=null
        select/-items,-rider.n* select/*i*,-"city",_file select/id/where/_row<9
        each/items each/items[]/select/_index,items.name/where/_index>0/rows/-2 sort/-fare,id
        sort/items[0].price,-rider,items/rows/1-3 sort/city/where/id>3/each/items/rows/2-9
        count/city,rider.rating count/n=items[].name/count/count/sort/-count_2 count/*/sample/2
        sample/5 sample/5,seed=7/summary summary/where/distinct>5/sort/mean each/items/summary"""
    paths = [f"trips.parquet/rows/1-40/{step}/table.csv" for step in steps.split()]
    others = """trips.parquet/rows/-9/columns/rider.name.jsonl trips.parquet/columns
        trips.parquet/rows/1-9/sheets/trips.xlsx trips.parquet/select/id/schema.txt
        trips.parquet/metadata.json sales/_all/where/year=2023/select/_file,_row/table.tsv
        stock/_versions/0/table.txt stock/_versions/history.csv .parquetfs/status.json
        trips.parquet/files/note trips.parquet/files/city/000017.txt stock/_all/.files/product/2
        trips.parquet/where/fare>9/each/items/files/items.name/300
        sales/_all/count/_file/table.csv"""
    return [text.encode() for text in paths + others.split()]


def literal():
    return b"""true -12 18446744073709551615 1.25e-3 nan -inf 2024-02-29 -0001-01-01 13:05:09.25
        2024-02-29T13:05:09.123+01:30 +10000-01-01T00:00:00Z
        P-14M0DT0S P1M-2DT0.5S 123e4567-e89b-12d3-a456-426614174000""".split()


def lake():
    def archive(write):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
            files = [bytes(p.relative_to(folder)) + b"\n" + p.read_bytes() for p in paths]
        return SEPARATOR.join(files)

    return [archive(write) for write in small_lakes.WRITERS]


def avro_files():
    fixed = {"type": "fixed", "name": "two", "size": 2}
    inner = avro.record("inner", a=["null", "string"], b=fixed, c="double", d="boolean")
    numbers = {"type": "array", "items": "long"}
    type_ = avro.record("outer", x=inner, y=numbers, z={"type": "map", "values": numbers})
    value = {"x": {"a": "text", "b": b"12", "c": 1.5, "d": True}, "y": [1, -2], "z": {"k": [3]}}
    return [avro.container(type_, [value] * 2, codec) for codec in ["null", *avro.PACKERS]]


def vector():
    bitmaps = [
        (4, deletion_vectors.bitmap([1, 5, 70_000, 200_000])),
        (4100, deletion_vectors.bitmap(range(4100))),
        (9, deletion_vectors.run_bitmap(3, 9)),
    ]
    return [struct.pack("<I", count) + deletion_vectors.vector(data) for count, data in bitmaps]


TARGETS = {
    "arrow": arrow,
    "avro": avro_files,
    "bson": bson,
    "file": file,
    "footer": footer,
    "index": lambda: [bytes(2), bytes(800), b"\10\0" + bytes(1200)],
    "lake": lake,
    "literal": literal,
    "page": page,
    "pair": pair,
    "path": path,
    "period": period,
    "variant": lambda: [KEYS + SEPARATOR + value for value in variant_values()],
    "vector": vector,
    "wkb": wkb,
    "zone": lambda: [b"Europe/Paris", b"+05:30", b"GMT-8", b"utc"],
}


def write_seeds(folder):
    for target, make in TARGETS.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(make()):
            (folder / target / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
