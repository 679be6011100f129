"""A small Parquet writer, so that tests need no library and can make files that no library would.

    write(path, table, dictionary=True, version=2, codec="GZIP", group_rows=100, page_rows=10)
    write(path, table, edit_footer=lambda footer: footer.update(num_rows=-1))

Footers and page headers are dicts with the field names of parquet.thrift: see support.thrift.
"""

import gzip
import struct
import zlib
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from support import encodings, thrift
from support.schema import Type, as_bytes, map_pairs

MAGIC = b"PAR1"


@dataclass
class Settings:
    dictionary: bool = False
    version: int = 1  # of data pages
    codec: str = "UNCOMPRESSED"  # or GZIP; any other is declared but not applied
    group_rows: int = 1 << 30
    page_rows: int = 1 << 30
    statistics: bool = True
    page_index: bool = False
    checksums: bool = False
    metadata: dict = field(default_factory=dict)
    created_by: str = "parquet-mr version 1.16.0 (parquetfs tests)"  # its statistics are trusted
    repeat: int = 1  # write all the rows this many times, at almost no cost
    edit_footer: Callable = lambda footer: None
    edit_page: Callable = lambda page: None  # gets each Page before it is stored
    edit_column_index: Callable = lambda index: None


@dataclass
class Page:
    column: str  # its dotted path
    group: int
    number: int  # within the chunk, from 0; a dictionary page counts
    header: dict
    body: bytes  # as stored; if you change its length, see to the header too


@dataclass
class Leaf:
    path: tuple  # of (name, Type), from the top-level column down
    type: Type
    max_repetition: int
    max_definition: int


def leaves(path):
    type_ = path[-1][1]
    if type_.physical:
        repetitions = [step.repetition for _, step in path]
        optional = len(path) - repetitions.count("REQUIRED")
        yield Leaf(path, type_, repetitions.count("REPEATED"), optional)
    for member in type_.members:
        yield from leaves((*path, member))


def member_of(type_, value, name):
    if type_.kind == "list":
        return [{"element": item} for item in value]
    if type_.kind == "map":
        return [{"key": key, "value": item} for key, item in map_pairs(value)]
    return value.get(name)


def shred(path, value, repetition=0, definition=0, depth=0):
    """Yields (repetition level, definition level, value or None) for the leaf that ends `path`."""
    name, type_ = path[0]
    items = value if type_.repetition == "REPEATED" else [] if value is None else [value]
    if not items:
        assert type_.repetition != "REQUIRED", f"{name} is required"
        yield repetition, definition, None
        return
    definition += type_.repetition != "REQUIRED"
    depth += type_.repetition == "REPEATED"
    for item in items:
        if type_.physical:
            yield repetition, definition, item
        else:
            member = member_of(type_, item, path[1][0])
            yield from shred(path[1:], member, repetition, definition, depth)
        repetition = depth


def statistics(type_, values):
    present = [as_bytes(value) for value in values if value is not None]
    result = {"null_count": len(values) - len(present)}
    ordered = [value for value in present if value == value]  # leaves NaN out
    if ordered and type_.physical != "INT96" and type_.kind != "interval":
        result["min_value"] = encodings.value_bytes(type_, min(ordered))
        result["max_value"] = encodings.value_bytes(type_, max(ordered))
    return result


def compress(data, settings):
    return gzip.compress(data, 1, mtime=0) if settings.codec == "GZIP" else data


def page_of(kind, details, levels, data, settings):
    """A header and a body. `levels` stay uncompressed."""
    body = levels + compress(data, settings)
    header = {
        "type": kind,
        "uncompressed_page_size": len(levels) + len(data),
        "compressed_page_size": len(body),
        **details,
    }
    if settings.checksums:
        (header["crc"],) = struct.unpack("i", struct.pack("I", zlib.crc32(body)))
    return header, body


def data_page(leaf, entries, encoding, data, settings):
    repetitions, definitions, values = zip(*entries)
    levels = [
        encodings.hybrid(numbers, most.bit_length()) if most else b""
        for numbers, most in [
            (repetitions, leaf.max_repetition),
            (definitions, leaf.max_definition),
        ]
    ]
    details = {"num_values": len(entries), "encoding": encoding}
    if settings.version == 1:
        details |= {"definition_level_encoding": "RLE", "repetition_level_encoding": "RLE"}
        data = b"".join(encodings.length_prefixed(part) for part in levels if part) + data
        return page_of("DATA_PAGE", {"data_page_header": details}, b"", data, settings)
    details |= {
        "num_nulls": values.count(None),
        "num_rows": repetitions.count(0),
        "repetition_levels_byte_length": len(levels[0]),
        "definition_levels_byte_length": len(levels[1]),
    }
    details = {"data_page_header_v2": details}
    return page_of("DATA_PAGE_V2", details, b"".join(levels), data, settings)


class Chunk:
    """One leaf's pages in one row group."""

    def __init__(self, leaf, rows, settings):
        self.leaf, self.settings = leaf, settings
        self.path = [name for name, _ in leaf.path]
        self.has_dictionary = settings.dictionary and leaf.type.physical != "BOOLEAN"
        self.encoding = "RLE_DICTIONARY" if self.has_dictionary else "PLAIN"
        self.dictionary, self.pages, self.page_statistics = {}, [], []
        values = []
        for start in range(0, len(rows), settings.page_rows):
            values += self.add_data_page(rows[start : start + settings.page_rows])
        if self.has_dictionary:
            details = {"num_values": len(self.dictionary), "encoding": "PLAIN"}
            details = {"dictionary_page_header": details}
            data = encodings.plain(leaf.type, self.dictionary)
            self.pages.insert(0, page_of("DICTIONARY_PAGE", details, b"", data, settings))
        self.value_count = len(values)
        self.statistics = statistics(leaf.type, values) if settings.statistics else None

    def add_data_page(self, rows):
        type_ = self.leaf.type
        entries = [entry for row in rows for entry in shred(self.leaf.path, row)]
        values = [value for _, _, value in entries]
        stored = [encodings.value_bytes(type_, value) for value in values if value is not None]
        if self.has_dictionary:
            indices = [self.dictionary.setdefault(item, len(self.dictionary)) for item in stored]
            data = encodings.dictionary_indices(indices, len(self.dictionary))
        else:
            data = encodings.plain(type_, stored)
        self.pages.append(data_page(self.leaf, entries, self.encoding, data, self.settings))
        if self.settings.page_index:
            self.page_statistics.append({"all_null": not stored} | statistics(type_, values))
        return values

    def store(self, out, group):
        """Appends the pages to `out`; returns their ColumnChunk and where each data page lies."""
        start, expanded, places = len(out), 0, []
        for number, (header, body) in enumerate(self.pages):
            page = Page(".".join(self.path), group, number, deepcopy(header), body)
            self.settings.edit_page(page)
            stored = thrift.encode("PageHeader", page.header) + page.body
            expanded += len(stored) - len(page.body) + header["uncompressed_page_size"]
            places.append((len(out), len(stored)))
            out += stored
        places = places[self.has_dictionary :]
        metadata = {
            "type": self.leaf.type.physical,
            "encodings": sorted({"PLAIN", "RLE", self.encoding}),
            "path_in_schema": self.path,
            "codec": self.settings.codec,
            "num_values": self.value_count,
            "total_uncompressed_size": expanded,
            "total_compressed_size": len(out) - start,
            "data_page_offset": places[0][0],
            "dictionary_page_offset": start if self.has_dictionary else None,
            "statistics": self.statistics,
        }
        return {"file_offset": 0, "meta_data": deepcopy(metadata)}, places

    def store_page_index(self, out, column_chunk, places):
        pages, step = self.page_statistics, self.settings.page_rows
        locations = [
            {"offset": offset, "compressed_page_size": size, "first_row_index": number * step}
            for number, (offset, size) in enumerate(places)
        ]
        parts = {"offset_index": thrift.encode("OffsetIndex", {"page_locations": locations})}
        if all(page["all_null"] or "min_value" in page for page in pages):
            index = {
                "null_pages": [page["all_null"] for page in pages],
                "min_values": [page.get("min_value", b"") for page in pages],
                "max_values": [page.get("max_value", b"") for page in pages],
                "boundary_order": "UNORDERED",
                "null_counts": [page["null_count"] for page in pages],
            }
            self.settings.edit_column_index(index)
            parts["column_index"] = thrift.encode("ColumnIndex", index)
        for name, data in parts.items():
            column_chunk |= {f"{name}_offset": len(out), f"{name}_length": len(data)}
            out += data


def schema_elements(name, type_):
    yield {
        "name": name,
        "type": type_.physical,
        "type_length": type_.length,
        "repetition_type": type_.repetition,
        "num_children": None if type_.physical else len(type_.members),
        **deepcopy(type_.element),
    }
    for member in type_.members:
        yield from schema_elements(*member)


def store_row_groups(out, table, settings):
    columns = [(leaf, rows) for n, t, rows in table.columns for leaf in leaves(((n, t),))]
    step = settings.group_rows
    groups = [
        (
            min(step, table.rows - start),
            [Chunk(leaf, rows[start : start + step], settings) for leaf, rows in columns],
        )
        for start in range(0, table.rows, step)
    ]
    row_groups, stored = [], []
    for number, (rows, chunks) in enumerate(groups * settings.repeat):
        start, results = len(out), [(chunk, *chunk.store(out, number)) for chunk in chunks]
        described = [column_chunk for _, column_chunk, _ in results]
        size = len(out) - start
        row_groups.append({"columns": described, "total_byte_size": size, "num_rows": rows})
        stored += results
    if settings.page_index:
        for chunk, column_chunk, places in stored:
            chunk.store_page_index(out, column_chunk, places)
    return row_groups


def to_bytes(table, **options):
    """The Parquet file for a support.schema.Table. `options` are the fields of Settings."""
    settings, out = Settings(**options), bytearray(MAGIC)
    elements = [e for name, type_, _ in table.columns for e in schema_elements(name, type_)]
    pairs = [{"key": key, "value": value} for key, value in settings.metadata.items()]
    footer = {
        "version": 1,
        "schema": [{"name": "schema", "num_children": len(table.columns)}, *elements],
        "num_rows": table.rows * settings.repeat,
        "row_groups": store_row_groups(out, table, settings),
        "key_value_metadata": pairs or None,
        "created_by": settings.created_by,
        "column_orders": [{"TYPE_ORDER": {}} for element in elements if element["type"]],
    }
    settings.edit_footer(footer)
    encoded = thrift.encode("FileMetaData", footer)
    return bytes(out + encoded + struct.pack("<I", len(encoded)) + MAGIC)


def write(path, table, **options):
    """Writes the file, and the folders above it. Returns `path`."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_bytes(table, **options))
    return path
