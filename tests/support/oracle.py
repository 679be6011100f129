"""The text that a view must hold, worked out from the documented rules and not from the C code.

render(table, "tsv", null="NULL") is the whole of table.tsv under `-o null=NULL`, as bytes.
"""

import base64
import datetime
import decimal
import json
import math
import re
import struct
import uuid
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from support.schema import FLOAT_CODES, Table, as_bytes, entry_types, map_pairs

FORMATS = ["csv", "tsv", "txt", "jsonl"]
DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "pipe": "|"}
FRACTION_DIGITS = {"MILLIS": 3, "MICROS": 6, "NANOS": 9}
TSV_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
SECONDS_PER_DAY = 86_400
DAYS_PER_400_YEARS = 146_097
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


@dataclass
class Options:
    delimiter: str = ","
    null: str = ""
    noheader: bool = False
    tz: str | None = None
    binary: str | None = None


def narrow_float_text(value, code):
    """The shortest decimal that lies nearer to `value` than to its neighbours of that width."""
    size = struct.calcsize(code)
    bits = int.from_bytes(struct.pack("<" + code, abs(value)), "little")
    below, exact, above = (
        struct.unpack("<" + code, (bits + step).to_bytes(size, "little"))[0] for step in (-1, 0, 1)
    )
    if math.isinf(above):
        above = 2 * exact - below
    low, high = decimal.Decimal((below + exact) / 2), decimal.Decimal((exact + above) / 2)
    candidates = (
        decimal.Context(digits, rounding).create_decimal_from_float(exact)
        for digits in range(1, 10)
        for rounding in (decimal.ROUND_HALF_EVEN, decimal.ROUND_UP)
    )
    best = next(c for c in candidates if low < c < high or (bits % 2 == 0 and c in (low, high)))
    return repr(math.copysign(float(best), value))


def float_text(value, code):
    (value,) = struct.unpack(code, struct.pack(code, value))
    if code == "d" or value == 0 or not math.isfinite(value):
        return repr(value)
    return narrow_float_text(value, code)


def decimal_text(unscaled, scale):
    whole, fraction = divmod(abs(unscaled), 10**scale)
    return "-" * (unscaled < 0) + str(whole) + (f".{fraction:0{scale}}" if scale else "")


def date_text(days):
    cycles, days = divmod(days, DAYS_PER_400_YEARS)
    date = EPOCH + datetime.timedelta(days)
    year = date.year + 400 * cycles
    return f"{year:04}-{date:%m-%d}" if 0 <= year <= 9999 else f"{year:+05}-{date:%m-%d}"


def fraction_text(fraction, digits):
    return f".{fraction:0{digits}}".rstrip("0") if fraction else ""


def clock_text(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def zone_offset(seconds, zone):
    """Python's calendar ends in 9999; a zone's last rule repeats every 400 years."""
    cycle = DAYS_PER_400_YEARS * SECONDS_PER_DAY
    seconds = seconds % cycle + cycle if seconds > cycle else max(seconds, -cycle)
    moment = (EPOCH + datetime.timedelta(seconds=seconds)).astimezone(ZoneInfo(zone))
    return int(moment.utcoffset().total_seconds())


def timestamp_text(type_, ticks, options):
    digits = FRACTION_DIGITS[type_.unit]
    seconds, fraction = divmod(ticks, 10**digits)
    offset = zone_offset(seconds, options.tz) if type_.utc and options.tz else 0
    days, seconds = divmod(seconds + offset, SECONDS_PER_DAY)
    text = f"{date_text(days)} {clock_text(seconds)}{fraction_text(fraction, digits)}"
    if type_.utc:
        text += ("-" if offset < 0 else "+") + clock_text(abs(offset)).removesuffix(":00")
    return text


def valid_text(value, escaped=rb"\x00"):
    data = re.sub(b"[%b]" % escaped, lambda match: b"\\x%02x" % match[0][0], as_bytes(value))
    return data.decode(errors="backslashreplace")


def binary_text(value, options):
    if options.binary == "hex":
        return as_bytes(value).hex()
    if options.binary == "base64":
        return base64.b64encode(as_bytes(value)).decode()
    return valid_text(value, rb"\x00-\x1f\x7f\\")


def value_text(type_, value, options):
    """A value that is not null, before any dialect quotes it."""
    match type_.kind:
        case "boolean":
            return "true" if value else "false"
        case "signed" | "unsigned":
            return str(value)
        case "float":
            return float_text(value, FLOAT_CODES[type_.physical])
        case "decimal":
            return decimal_text(value, type_.scale)
        case "date":
            return date_text(value)
        case "time":
            digits = FRACTION_DIGITS[type_.unit]
            seconds, fraction = divmod(value, 10**digits)
            return clock_text(seconds) + fraction_text(fraction, digits)
        case "timestamp":
            return timestamp_text(type_, value, options)
        case "interval":
            months, days, millis = value
            return f"P{months}M{days}DT{millis // 1000}{fraction_text(millis % 1000, 3)}S"
        case "uuid":
            return str(uuid.UUID(bytes=value))
        case "string":
            return valid_text(value)
        case "binary":
            return binary_text(value, options)
    return item_json(type_, value, options)


def json_string(text):
    return json.dumps(text, ensure_ascii=False)


def json_object(pairs):
    return "{" + ",".join(f"{json_string(key)}:{text}" for key, text in pairs) + "}"


def item_json(type_, value, options):
    if type_.kind == "struct":
        return json_object(
            (valid_text(name), value_json(member, value.get(name), options))
            for name, member in type_.members
        )
    if type_.kind == "list":
        (element,) = entry_types(type_)
        return "[" + ",".join(value_json(element, item, options) for item in value) + "]"
    if type_.kind == "map":
        key_type, item_type = entry_types(type_)
        return json_object(
            (value_text(key_type, key, options), value_json(item_type, item, options))
            for key, item in map_pairs(value)
        )
    text = value_text(type_, value, options)
    number = type_.kind in ("boolean", "signed", "unsigned", "decimal", "float")
    return text if number and text not in ("nan", "inf", "-inf") else json_string(text)


def value_json(type_, value, options):
    if value is None:
        return "null"
    if type_.repetition == "REPEATED":
        return "[" + ",".join(item_json(type_, item, options) for item in value) + "]"
    return item_json(type_, value, options)


def flat_columns(columns):
    for name, type_, values in columns:
        if type_.kind != "struct" or type_.repetition == "REPEATED":
            yield name, type_, values
            continue
        yield from flat_columns(
            (f"{name}.{key}", member, [None if row is None else row.get(key) for row in values])
            for key, member in type_.members
        )


def column_tables(table):
    """What columns/ shows: (header name, table of that one column) for each."""
    return [(column[0], Table(column)) for column in flat_columns(table.columns)]


def cell_text(type_, value, options):
    if value is None:
        return None
    write = value_json if type_.repetition == "REPEATED" else value_text
    return write(type_, value, options)


def csv_field(text, delimiter, null=""):
    if text not in ("", null) and not any(
        special in text for special in (delimiter, '"', "\r", "\n")
    ):
        return text
    return '"' + text.replace('"', '""') + '"'


def csv_line(cells, options):
    delimiter = DELIMITER_NAMES.get(options.delimiter, options.delimiter)
    null = csv_field(options.null, delimiter) if options.null else ""
    fields = (null if c is None else csv_field(c, delimiter, options.null) for c in cells)
    return delimiter.join(fields)


def tsv_line(cells, options):
    return "\t".join(options.null if c is None else c.translate(TSV_ESCAPES) for c in cells)


def lines(table, extension, options):
    if extension == "jsonl":
        columns = [
            [(valid_text(name), value_json(type_, value, options)) for value in values]
            for name, type_, values in table.columns
        ]
        return map(json_object, zip(*columns))
    header = extension != "txt" and not options.noheader
    columns = [
        [valid_text(name)] * header + [cell_text(type_, value, options) for value in values]
        for name, type_, values in flat_columns(table.columns)
    ]
    line = csv_line if extension == "csv" else tsv_line
    return (line(cells, options) for cells in zip(*columns))


def render(table, extension="csv", **options):
    """`options` are the fields of Options, which are named as the mount's options are."""
    return "".join(line + "\n" for line in lines(table, extension, Options(**options))).encode()
