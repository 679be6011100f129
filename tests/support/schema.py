"""Types and tables, as support.writer writes them and support.oracle renders them.

    Table(
        ("id", required(INT64), [1, 2]),
        ("rider", struct(name=STRING, age=INT32), [{"name": "Ana", "age": None}, None]),
        ("tags", list_of(STRING), [["a", None], []]),
        ("prices", map_of(STRING, decimal(9, 2)), [{"tea": 250}, [("tea", 1), ("tea", 2)]]),
    )

Every type is optional unless it is wrapped in required() or repeated(). Values are what is
stored: a date is days since 1970, a time or timestamp is a count of its unit (INT96: of
nanoseconds), a decimal is its unscaled integer, an interval is (months, days, milliseconds), and
strings, byte arrays and UUIDs are str or bytes.
"""

from dataclasses import dataclass, field, replace

FIXED = "FIXED_LEN_BYTE_ARRAY"


@dataclass(frozen=True)
class Type:
    kind: str
    physical: str | None = None
    length: int | None = None
    repetition: str = "OPTIONAL"
    members: tuple = ()  # of (name, Type)
    element: dict = field(default_factory=dict)  # further fields of the SchemaElement
    scale: int = 0
    unit: str | None = None
    utc: bool = False


class Table:
    """Columns, each a (name, type, values)."""

    def __init__(self, *columns):
        self.columns = [(name, type_, list(values)) for name, type_, values in columns]
        self.rows = len(self.columns[0][2]) if columns else 0
        assert all(len(values) == self.rows for _, _, values in self.columns)

    def take(self, positions):
        """The rows at these positions, counted from 0."""
        return Table(*[(n, t, [values[i] for i in positions]) for n, t, values in self.columns])


def required(type_):
    return replace(type_, repetition="REQUIRED")


def repeated(type_):
    return replace(type_, repetition="REPEATED")


def annotated(type_, **element):
    """Sets fields of the SchemaElement: field_id=7, converted_type="LIST", logicalType=None..."""
    return replace(type_, element=type_.element | element)


def logical(kind, physical, name, converted=None, length=None, **details):
    element = {"logicalType": {name: details}, "converted_type": converted}
    return Type(kind, physical, length, element=element)


def integer(bits, signed=True):
    return logical(
        "signed" if signed else "unsigned",
        "INT64" if bits == 64 else "INT32",
        "INTEGER",
        f"{'INT' if signed else 'UINT'}_{bits}",
        bitWidth=bits,
        isSigned=signed,
    )


def decimal(precision, scale, physical=None):
    """On the narrowest physical type, unless one is named."""
    physical = physical or ("INT32" if precision <= 9 else "INT64" if precision <= 18 else FIXED)
    length = (10**precision).bit_length() // 8 + 1 if physical == FIXED else None
    digits = {"precision": precision, "scale": scale}
    type_ = logical("decimal", physical, "DECIMAL", "DECIMAL", length, **digits)
    return replace(annotated(type_, **digits), scale=scale)


def temporal(name, physical, unit, utc):
    converted = f"{name}_{unit}" if utc and unit != "NANOS" else None
    type_ = logical(name.lower(), physical, name, converted, isAdjustedToUTC=utc, unit={unit: {}})
    return replace(type_, unit=unit, utc=utc)


def time(unit="MICROS", utc=False):
    return temporal("TIME", "INT32" if unit == "MILLIS" else "INT64", unit, utc)


def timestamp(unit="MICROS", utc=False):
    return temporal("TIMESTAMP", "INT64", unit, utc)


def fixed(length):
    return Type("binary", FIXED, length)


def struct(members=(), /, **named):
    """Members come as (name, type) pairs or as keywords. A value is a dict."""
    return Type("struct", members=(*members, *named.items()))


def list_of(element):
    members = (("list", repeated(struct(element=element))),)
    return replace(logical("list", None, "LIST", "LIST"), members=members)


def map_of(key, value):
    """A value is a dict, or a list of pairs."""
    members = (("key_value", repeated(struct(key=required(key), value=value))),)
    return replace(logical("map", None, "MAP", "MAP"), members=members)


def entry_types(type_):
    """The element type of a list, or the key and value types of a map."""
    ((_, entry),) = type_.members
    return [member for _, member in entry.members]


def map_pairs(value):
    return list(value.items() if isinstance(value, dict) else value)


def as_bytes(value):
    return value.encode() if isinstance(value, str) else value


BOOLEAN = Type("boolean", "BOOLEAN")
INT32 = Type("signed", "INT32")
INT64 = Type("signed", "INT64")
INT96 = Type("timestamp", "INT96", unit="NANOS")
FLOAT16 = logical("float", FIXED, "FLOAT16", length=2)
FLOAT = Type("float", "FLOAT")
DOUBLE = Type("float", "DOUBLE")
DATE = logical("date", "INT32", "DATE", "DATE")
INTERVAL = Type("interval", FIXED, 12, element={"converted_type": "INTERVAL"})
UUID = logical("uuid", FIXED, "UUID", length=16)
STRING = logical("string", "BYTE_ARRAY", "STRING", "UTF8")
ENUM = logical("string", "BYTE_ARRAY", "ENUM", "ENUM")
JSON = logical("string", "BYTE_ARRAY", "JSON", "JSON")
BINARY = Type("binary", "BYTE_ARRAY")

# The code that the struct module has for each float type.
FLOAT_CODES = {FIXED: "e", "FLOAT": "f", "DOUBLE": "d"}
