"""The contents of the benchmark's tables: seeded, so that every run reads the same values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Array = Any  # of NumPy or Arrow
Columns = dict[str, Array]

START_OF_2024 = 1_704_067_200


class Maker:
    """Each public method gives the columns of one kind of table."""

    def __init__(self, rows: int, seed: int) -> None:
        self.rows = rows
        self.rng = np.random.default_rng(seed)
        self.words = self._words("etaoinshrdlcumwfgypb")

    def _words(self, letters: str) -> list[str]:
        return ["".join(self.rng.choice(list(letters), n)) for n in self.rng.integers(2, 10, 2000)]

    def _integers(self, low: int, high: int, dtype: str = "int64") -> Array:
        return self.rng.integers(low, high, self.rows).astype(dtype)

    def _pick(self, values: Sequence[object], skew: float = 1, count: int | None = None) -> Array:
        shares = self.rng.random(self.rows if count is None else count) ** skew
        return pa.array(values).take((shares * len(values)).astype("int64"))

    def _phrase(self, words: list[str], length: int) -> Array:
        return pc.binary_join_element_wise(*[self._pick(words, 3) for _ in range(length)], " ")

    def _some_null(self, values: Array, share: float) -> Array:
        return pc.if_else(self.rng.random(self.rows) < share, None, values)

    def _decimals(self, low: Array, high: Array, precision: int, scale: int) -> Array:
        buffers = [None, pa.py_buffer(np.stack([low, high], axis=1))]
        return pa.Array.from_buffers(pa.decimal128(precision, scale), self.rows, buffers)

    def _cents(self, values: Array) -> Array:
        return self._decimals(values, values >> 63, 15, 2)

    def _offsets(self, longest: int) -> Array:
        return np.concatenate([[0], np.cumsum(self._integers(0, longest + 1))]).astype("int32")

    def orders(self) -> Columns:
        """Order lines in the shape of TPC-H: keys, decimals, dates, codes, a comment."""
        shipped = self._integers(8036, 10561, "int32")
        return {
            "order_key": np.cumsum(self.rng.random(self.rows) < 0.25) * 4,
            "part_key": self._integers(1, 200_000),
            "supplier_key": self._integers(1, 10_000),
            "line": self._integers(1, 8, "int32"),
            "quantity": self._cents(self._integers(1, 51) * 100),
            "price": self._cents(self._integers(90_000, 10_500_000)),
            "discount": self._cents(self._integers(0, 11)),
            "tax": self._cents(self._integers(0, 9)),
            "returned": self._pick(["A", "N", "R"]),
            "status": self._pick(["F", "O"]),
            "shipped": pa.array(shipped, pa.date32()),
            "promised": pa.array(shipped + self._integers(-60, 60, "int32"), pa.date32()),
            "received": pa.array(shipped + self._integers(1, 31, "int32"), pa.date32()),
            "handling": self._pick(
                ["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"]
            ),
            "mode": self._pick(["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]),
            "comment": self._phrase([*self.words[:200], "also,", "then,", "so,"], 4),
        }

    def trips(self) -> Columns:
        """Taxi rides: timestamps, money as doubles, small codes, nulls."""
        start = (START_OF_2024 + np.sort(self._integers(0, 31 * 86_400))) * 10**6
        fare = np.round(3 + 0.7 * self.rng.geometric(0.05, self.rows), 2)
        tip = np.round(fare * self.rng.choice([0, 0.15, 0.2, 0.25], self.rows), 2)
        return {
            "vendor": self._integers(1, 3, "int32"),
            "pickup": pa.array(start, pa.timestamp("us")),
            "dropoff": pa.array(start + self._integers(60, 3600) * 10**6, pa.timestamp("us")),
            "passengers": self._some_null(self._integers(1, 7), 0.05),
            "distance": np.round(self.rng.exponential(3, self.rows), 2),
            "rate": self._some_null(self._integers(1, 6), 0.05),
            "forwarded": self._pick(["N"] * 49 + ["Y"]),
            "from_zone": self._integers(1, 266, "int32"),
            "to_zone": self._integers(1, 266, "int32"),
            "payment": self._integers(0, 5),
            "fare": fare,
            "extra": self._pick([0, 1, 2.5, 3.5]),
            "tax": self._pick([0, 0.5]),
            "tip": tip,
            "tolls": self._pick([0] * 9 + [6.94]),
            "total": np.round(fare + tip + 1.5, 2),
            "congestion": self._some_null(self._pick([0, 2.5]), 0.05),
        }

    def logs(self) -> Columns:
        """Mostly text, some of it needing quotes, some not ASCII."""
        words, odd = self.words, ['"quoted"', "a,b", "naïve", "東京", "line\nbreak"]
        moments = START_OF_2024 * 1000 + np.cumsum(self._integers(0, 90))
        folders = [self._pick(words, skew) for skew in (3, 3, 1)]
        return {
            "at": pa.array(moments, pa.timestamp("ms", "UTC")),
            "level": self._pick(["INFO", "DEBUG", "WARN", "ERROR"], 3),
            "host": self._pick([f"web-{i:03}.example.org" for i in range(300)]),
            "request": pa.array([f"{n:016x}" for n in self._integers(0, 2**63).tolist()]),
            "path": pc.binary_join_element_wise("", *folders, "/"),
            "status": self.rng.choice([200] * 20 + [301, 404, 500], self.rows).astype("int16"),
            "bytes": self.rng.geometric(1e-4, self.rows),
            "message": self._phrase(words[:100] + odd + words[100:], 18),
        }

    def sensors(self) -> Columns:
        """Floating point at full precision."""
        doubles = {f"d{i}": self.rng.normal(0, 10**i, self.rows) for i in range(6)}
        floats = {f"f{i}": self.rng.normal(0, 10**i, self.rows).astype("float32") for i in range(4)}
        return {"id": np.arange(self.rows), **doubles, **floats}

    def events(self) -> Columns:
        """Structs, lists, a list of structs and a map."""
        tags, items, pairs = self._offsets(5), self._offsets(3), self._offsets(3)
        skus = self.rng.integers(0, 10**6, items[-1])
        prices = np.round(self.rng.exponential(20, items[-1]), 2)
        item = pa.StructArray.from_arrays([skus, prices], ["sku", "price"])
        places = np.arange(pairs[-1]) - np.repeat(pairs[:-1], np.diff(pairs))
        keys = pa.array(["lang", "ref", "theme"]).take(places)
        user = [self._pick(self.words), self._integers(18, 90)]
        return {
            "id": np.arange(self.rows),
            "user": pa.StructArray.from_arrays(user, ["name", "age"]),
            "tags": pa.ListArray.from_arrays(tags, self._pick(self.words, 3, tags[-1])),
            "items": pa.ListArray.from_arrays(items, item),
            "attributes": pa.MapArray.from_arrays(
                pairs, keys, self._pick(self.words, 3, pairs[-1])
            ),
        }

    def wide(self) -> Columns:
        """A thousand narrow columns."""
        return {
            f"c{i}": self._integers(0, 1000) if i % 2 else np.round(self.rng.random(self.rows), 2)
            for i in range(1000)
        }

    def sparse(self) -> Columns:
        """Sixty columns, nineteen values in twenty null."""
        kinds = [self._integers(0, 10**9), self.rng.random(self.rows), self._pick(self.words)]
        return {f"c{i}": self._some_null(kinds[i % 3], 0.95) for i in range(60)}

    def long_text(self) -> Columns:
        """Documents of about 5 kB."""
        return {"id": np.arange(self.rows), "body": self._phrase([*self.words, "end.\n"], 800)}

    def non_ascii(self) -> Columns:
        alphabets = {
            "ru": "оеаинтсрвлкмдпу",
            "ja": "東京大阪のにはをたがでてとし",
            "emoji": "🙂🚕🌍é ab",
        }
        texts = {name: self._phrase(self._words(letters), 6) for name, letters in alphabets.items()}
        return {"id": np.arange(self.rows), **texts}

    def quoted(self) -> Columns:
        """JSON kept in strings: about one byte in five is a quote."""
        pairs = [f'"{key}":"{value}",' for key, value in zip(self.words, reversed(self.words))]
        texts = {"request": self._phrase(pairs, 6), "reply": self._phrase(pairs, 3)}
        return {"id": np.arange(self.rows), **texts}

    def decimals(self) -> Columns:
        """DECIMAL(38), with values that need all 128 bits in every other column."""
        columns = {}
        for i in range(6):
            low = self._integers(-(2**62), 2**62)
            high = self._integers(-(2**60), 2**60) if i % 2 else low >> 63
            columns[f"d{i}"] = self._decimals(low, high, 38, 3 * i + 2)
        return columns

    def many_numbers(self) -> Columns:
        """230 integer columns of mostly distinct values."""
        return {f"c{i}": self._integers(0, 10 ** (5 + i % 5)) for i in range(230)}

    def many_columns(self) -> Columns:
        """12,000 columns, as in a table of gene counts."""
        return {
            f"g{i}": self._integers(0, 5000) if i % 2 else np.round(self.rng.random(self.rows), 3)
            for i in range(12_000)
        }

    def embeddings(self) -> Columns:
        """Lists of 768 floats."""
        values = self.rng.normal(0, 0.04, self.rows * 768).astype("float32")
        lists = pa.ListArray.from_arrays(np.arange(self.rows + 1, dtype="int32") * 768, values)
        return {"id": np.arange(self.rows), "title": self._phrase(self.words, 5), "vector": lists}

    def prose(self) -> Columns:
        """Documents of 1 to 20 kB, with commas, quotes and line breaks."""
        marks = [f"{word}{mark}" for word in self.words[:40] for mark in (",", ".", ".\n\n")]
        words = [*self.words[:300], *marks, *[f'"{w}"' for w in self.words[:20]], *self.words[300:]]
        ends = np.cumsum(np.minimum(self.rng.geometric(1 / 700, self.rows) + 150, 3000))
        lists = pa.ListArray.from_arrays(np.append(0, ends), self._pick(words, 3, ends[-1]))
        title = self._phrase(self.words, 4)
        return {"id": np.arange(self.rows), "title": title, "text": pc.binary_join(lists, " ")}
