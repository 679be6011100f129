"""Seeded random tables, with values that lean towards the edges of each type."""

import math
import struct as packing

from support import schema
from support.schema import FIXED, FLOAT_CODES, Table, entry_types, required

UNITS = {"MILLIS": 10**3, "MICROS": 10**6, "NANOS": 10**9}
NAMES = ["id", "a b", "größe", "x,y", 'say "hi"', "t\tab", "back\\slash", "100%", "a/b", "名前"]
PIECES = [*"abc xyz019", *',;|"\\\t\n\r\0\x01\x7f', "é", "東京", "🚕", "\u2028", "null", "x" * 70]

INTEGERS = [schema.integer(bits, signed) for bits in (8, 16, 32, 64) for signed in (True, False)]
DECIMALS = [schema.decimal(*digits) for digits in [(1, 0), (9, 2), (9, 9), (18, 4), (38, 10)]]
COMMON_TYPES = [
    *INTEGERS,
    *DECIMALS,
    *[schema.BOOLEAN, schema.FLOAT, schema.DOUBLE, schema.DATE, schema.BINARY, schema.fixed(3)],
    *[schema.STRING] * 4,
    schema.timestamp("MICROS"),
    schema.timestamp("MICROS", utc=True),
    schema.timestamp("NANOS"),
]
ARROW_TYPES = [
    *COMMON_TYPES,
    *[schema.FLOAT16, schema.UUID, schema.decimal(76, 30)],
    *[schema.time(unit) for unit in UNITS],
    *[schema.timestamp(unit, utc=True) for unit in UNITS],
]
ALL_TYPES = [
    *ARROW_TYPES,
    *[schema.INT96, schema.INTERVAL, schema.ENUM],
    *[schema.decimal(20, 3, "BYTE_ARRAY"), schema.decimal(4, 1, FIXED)],
]


class Generator:
    def __init__(self, rng, scalars=ALL_TYPES, maps=True):
        self.rng, self.scalars, self.maps = rng, scalars, maps

    def named_types(self, most, depth):
        names = self.rng.sample(NAMES, self.rng.randint(1, most))
        return [(name, self.type(depth)) for name in names]

    def type(self, depth):
        shape = self.rng.choice(["struct", "list", "map", *["scalar"] * 4]) if depth else "scalar"
        if shape == "struct":
            type_ = schema.struct(self.named_types(3, depth - 1))
        elif shape == "list":
            type_ = schema.list_of(self.type(depth - 1))
        elif shape == "map" and self.maps:
            key = self.rng.choice([schema.STRING, schema.STRING, schema.integer(32), schema.DATE])
            type_ = schema.map_of(key, self.type(depth - 1))
        else:
            type_ = self.rng.choice(self.scalars)
        return required(type_) if self.rng.random() < 0.2 else type_

    def between(self, low, high):
        """Every number of digits is about as likely, and so are the ends."""
        rng = self.rng
        magnitude = 10 ** rng.randrange(len(str(high)) + 1)
        choices = [rng.randrange(magnitude), magnitude, magnitude - 1]
        number = rng.choices(choices, [8, 1, 1])[0] * rng.choice([1, -1] if low else [1])
        return max(low, min(high, number))

    def float(self, code):
        rng = self.rng
        special = rng.choice([0.0, -0.0, math.nan, math.inf, -math.inf, 1e-4, 1e-5])
        (any_bits,) = packing.unpack(code, rng.randbytes(packing.calcsize(code)))
        short = round(rng.uniform(-1000, 1000), rng.randrange(4))
        value = rng.choices([special, any_bits, short], [1, 4, 4])[0]
        return packing.unpack(code, packing.pack(code, value))[0]

    def scalar(self, type_):
        rng, details = self.rng, type_.element.get("logicalType")
        match type_.kind:
            case "boolean":
                return rng.random() < 0.5
            case "signed":
                limit = 2 ** (details["INTEGER"]["bitWidth"] - 1)
                return self.between(-limit, limit - 1)
            case "unsigned":
                return self.between(0, 2 ** details["INTEGER"]["bitWidth"] - 1)
            case "float":
                return self.float(FLOAT_CODES[type_.physical])
            case "decimal":
                limit = 10 ** type_.element["precision"] - 1
                return self.between(-limit, limit)
            case "date":
                return self.between(-(10**7), 10**7)
            case "time":
                return self.between(0, 86_400 * UNITS[type_.unit] - 1)
            case "timestamp":
                return self.between(-(9 * 10**18), 9 * 10**18)
            case "interval":
                return tuple(self.between(0, 2**32 - 1) for _ in range(3))
            case "string":
                pieces = PIECES if rng.random() < 0.3 else "abcdef"
                return "".join(rng.choices(pieces, k=rng.randrange(9)))
        return rng.randbytes(type_.length or rng.randrange(9))

    def value(self, type_, nulls):
        rng = self.rng
        if type_.repetition == "OPTIONAL" and rng.random() < nulls:
            return None
        if type_.kind == "struct":
            return {name: self.value(member, nulls) for name, member in type_.members}
        if type_.physical:
            return self.scalar(type_)
        entries = [
            [self.value(part, nulls) for part in entry_types(type_)]
            for _ in range(rng.choice([0, 1, 1, 2, 3, 5]))
        ]
        return dict(entries) if type_.kind == "map" else [element for (element,) in entries]

    def values(self, type_, rows):
        """Some columns repeat a few values, as dictionaries and runs need."""
        nulls = self.rng.choice([0, 0, 0.05, 0.3, 0.95, 1])
        pool = [self.value(type_, nulls) for _ in range(self.rng.choice([1, 5, 200, 200]))]
        return self.rng.choices(pool, k=rows)

    def table(self, rows):
        columns = self.named_types(6, self.rng.choice([0, 1, 3]))
        return Table(*[(name, type_, self.values(type_, rows)) for name, type_ in columns])
