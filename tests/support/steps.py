"""Random steps, and what they must give: worked out row by row on a support.schema.Table."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from support.oracle import FORMATS, FRACTION_DIGITS, Options, decimal_text, render, value_text
from support.program import assert_same
from support.schema import Table, Type, as_bytes, entry_types, integer, list_of, map_pairs

RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
NUMBERS = ("signed", "unsigned", "decimal", "float")


def path_of(step, argument):
    return f"{step}/" + re.sub(r"[%/\x00-\x1f]", lambda match: f"%{ord(match[0]):02X}", argument)


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def typed(name):
    return name if re.fullmatch(r"[\w %/]+", name) else quoted(name)


@dataclass
class Selection:
    text: str
    type: Type
    get: Callable  # from the value that the text starts at


def same(type_):
    return Selection("", replace(type_, repetition="OPTIONAL"), lambda value: value)


def then(text, pick, rest):
    """Null gives null."""
    return Selection(
        text + rest.text, rest.type, lambda value: None if value is None else rest.get(pick(value))
    )


def element_at(items, index):
    return items[index] if -len(items) <= index < len(items) else None


def sort_key(type_, value, options):
    """Floats compare as they print, and everything else as it is stored."""
    if type_.kind == "float":
        return Fraction(value_text(type_, value, options)) if math.isfinite(value) else value
    if type_.kind == "decimal":
        return Fraction(value, 10**type_.scale)
    return as_bytes(value)


class Steps:
    def __init__(self, generator, **options):
        self.generator, self.rng = generator, generator.rng
        self.given, self.options = options, Options(**options)

    def descend(self, type_, values, single):
        """A random way down from `type_`. With `single`, it mostly ends at one value."""
        rng, present = self.rng, [value for value in values if value is not None]
        if type_.physical or rng.random() < (0.05 if single else 0.25):
            return same(type_)
        if type_.kind == "struct":
            name, member = rng.choice(type_.members)
            rest = self.descend(member, [value[name] for value in present], single)
            return then("." + typed(name), operator.itemgetter(name), rest)
        if type_.kind == "map":
            return self.descend_map(type_, present, single)
        rest = self.descend(*entry_types(type_), [e for value in present for e in value], single)
        if single or rng.random() < 0.5:
            index = rng.choice([0, 0, 1, 4, -1, -2])
            return then(f"[{index}]", lambda items: element_at(items, index), rest)
        each = same(list_of(rest.type))
        return then("[]" + rest.text, lambda items: list(map(rest.get, items)), each)

    def descend_map(self, type_, maps, single):
        key_type, item_type = entry_types(type_)
        pairs = [pair for value in maps for pair in map_pairs(value)]
        key = self.rng.choice(pairs)[0] if pairs else self.generator.scalar(key_type)
        text = value_text(key_type, key, self.options)
        rest = self.descend(item_type, [item for _, item in pairs], single)
        form = self.rng.choice([f".{typed(text)}", f"[{quoted(text)}]"])
        return then(form, lambda value: dict(value).get(key), rest)

    def selector(self, table, single):
        """Returns its text, and the type and values of the column that it makes."""
        name, type_, values = self.rng.choice(table.columns)
        found = self.descend(type_, values, single)
        text = self.rng.choice(["", "", "", "$."]) + typed(name) + found.text
        return text, found.type, [found.get(value) for value in values]

    def select(self, table):
        items, columns = [], {}
        for number in range(self.rng.randint(1, 3)):
            text, type_, values = self.selector(table, single=False)
            name = text
            if '"' in text or "[]" in text or text in columns or self.rng.random() < 0.3:
                name = f"c{number}{self.rng.randrange(10**6)}"
                text = f"{name}={text}"
            items.append(text)
            columns[name] = (name, type_, values)
        return path_of("select", ",".join(items)), Table(*columns.values())

    def rows(self, table):
        first = self.rng.randint(1, table.rows // 2 + 2)
        last = first + self.rng.randint(0, table.rows)
        text, part = self.rng.choice(
            [
                (f"{first}-{last}", slice(first - 1, last)),
                (f"1-{last}", slice(last)),
                (f"{first}-", slice(first - 1, None)),
                (f"-{last}", slice(-last, None)),
            ]
        )
        return f"rows/{text}", table.take(range(table.rows)[part])

    def literal(self, type_, value):
        """The text and sort key of this value, or of one that the type cannot hold, close by."""
        text, key = value_text(type_, value, self.options), sort_key(type_, value, self.options)
        if self.rng.random() < 0.7:
            return text, key
        if type_.kind in NUMBERS and isinstance(key, int | Fraction) and abs(key) < 10**50:
            near = round(key * 10**40) + self.rng.choice([-1, 1]) * 10 ** self.rng.choice(
                [0, 39, 70]
            )
            return decimal_text(near, 40), Fraction(near, 10**40)
        if type_.kind in ("time", "timestamp"):
            unit = 10 ** (9 - FRACTION_DIGITS[type_.unit])
            text = value_text(replace(type_, unit="NANOS"), value * unit + 1, self.options)
            return text, value + Fraction(1, unit)
        return text, key

    def comparison(self, type_, value, names):
        if type_.kind == "string":
            value = value.replace("\0", "")  # strings compare by their bytes, not by their text
        text, key = self.literal(type_, value)
        sign = self.rng.choice(
            ["=", "!="] if key != key or type_.kind == "interval" else [*RELATIONS]
        )

        def passes(value):
            found = sort_key(type_, value, self.options)
            return (
                RELATIONS[sign](found != found, True) if key != key else RELATIONS[sign](found, key)
            )

        is_plain = re.fullmatch(r"[-\w.:+ \\]+", text) and text not in names
        needs_quotes = not is_plain or text.lower() == "null" or self.rng.random() < 0.1
        return sign + (quoted(text) if needs_quotes else text), passes

    def pattern(self, type_, value):
        text = value_text(type_, value, self.options)
        start = self.rng.randrange(len(text) + 1)
        piece = re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", text[start : start + 3])
        pattern = self.rng.choice(["{}", "^.?{}", "{}.{{1,4}}$", "({}|[1-3a]{{2}})+[^é0]"]).format(
            piece
        )
        if pattern.startswith("'"):
            pattern = "\\" + pattern
        compiled = re.compile(re.sub(r"(?<=\})\$$", r"\\Z", pattern), re.DOTALL)
        return f"~{pattern}", lambda value: compiled.search(value_text(type_, value, self.options))

    def where(self, table):
        text, type_, values = self.selector(table, single=True)
        present = [value for value in values if value is not None]
        chance = self.rng.random()
        if chance < 0.15 or type_.kind == "struct" or not present:
            test = self.rng.choice(["=", "!="])
            kept = [i for i, value in enumerate(values) if (value is None) == (test == "=")]
        else:
            value, names = self.rng.choice(present), [name for name, _, _ in table.columns]
            if chance < 0.3 or not type_.physical:
                test, passes = self.pattern(type_, value)
            else:
                test, passes = self.comparison(type_, value, names)
            kept = [i for i, value in enumerate(values) if value is not None and passes(value)]
        return path_of("where", text + test), table.take(kept)

    def chain(self, table):
        """Returns the path of one to four steps, and the table at its end."""
        paths = []
        while not paths or (table.rows and len(paths) < 4 and self.rng.random() < 0.6):
            path, table = self.rng.choice([self.where, self.where, self.select, self.rows])(table)
            paths.append(path)
        return "/".join(paths), table

    def sort_by_a_column(self, table):
        """Statistics rule out little unless values lie in order."""
        _, type_, values = self.rng.choice(table.columns)
        if not type_.physical:
            return table

        def key(row):
            value = values[row]
            unordered = value is None or value != value
            return (0, 0) if unordered else (1, sort_key(type_, value, self.options))

        return table.take(sorted(range(table.rows), key=key))


def declare_page_encodings(footer):
    """Only this proves that a dictionary holds all of a chunk's values."""
    for group in footer["row_groups"]:
        for metadata in (column["meta_data"] for column in group["columns"]):
            encoding = "RLE_DICTIONARY" if metadata["dictionary_page_offset"] else "PLAIN"
            metadata["encoding_stats"] = [
                {"page_type": "DATA_PAGE", "encoding": encoding, "count": 1}
            ]


def check_views(parquetfs, expected, **options):
    """`expected` has the text for each path. They are read with skipping on, then off."""
    for skipping in ("on", "off"):
        parquetfs.environment["PARQUETFS_SKIP"] = skipping
        found = parquetfs.cat(*expected, noindex=True, **options)
        for path, text in expected.items():
            if not found.startswith(text):
                print(f"with skipping {skipping}, at or just before {path}")
                assert_same(found, text)
            found = found[len(text) :]
        assert found == b""


def check_chains(parquetfs, folder, table, steps, count=25):
    expected = {}
    for _ in range(count):
        path, result = steps.chain(table)
        extension = steps.rng.choice(FORMATS)
        expected[f"{folder}/{path}/table.{extension}"] = render(result, extension, **steps.given)
    check_views(parquetfs, expected, **steps.given)


def check_matches(parquetfs, folder, conditions, **options):
    """`conditions` has, for each argument of where/, the values of `id` that it keeps."""
    expected = {
        f"{folder}/{path_of('where', condition)}/columns/id.csv": "".join(
            f"{line}\n" for line in ["id", *ids]
        ).encode()
        for condition, ids in conditions.items()
    }
    check_views(parquetfs, expected, **options)


def numbered(*columns):
    """A table of these columns after `id`, which counts from 0."""
    return Table(("id", integer(32), range(len(columns[0][2]))), *columns)
