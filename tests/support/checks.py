"""What must hold for every view of every table."""

import json
import os
import re

from support.oracle import FORMATS, column_tables, render
from support.program import assert_same


def check_random_reads(path, expected, rng, reads=20):
    """Reads past the kernel's cache, so that each one reaches the program."""
    with path.open("rb", buffering=0) as file:
        for _ in range(reads):
            offset, size = rng.randrange(len(expected) + 1), rng.choice([1, 100, 5000, 200_000])
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            assert_same(os.pread(file.fileno(), size, offset), expected[offset : offset + size])


def check_view(path, expected, rng):
    """Sizing and reading are separate code, so either may come first."""
    checks = [
        lambda: assert_same(path.read_bytes(), expected),
        lambda: check_random_reads(path, expected, rng, reads=3),
    ]
    for check in rng.sample(checks, len(checks)):
        check()
    assert path.stat().st_size == len(expected)


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def check_table(folder, table, rng, **options):
    """Compares a table folder of a mount with the oracle: each format, and a column."""
    for extension in rng.sample(FORMATS, len(FORMATS)):
        check_view(folder / f"table.{extension}", render(table, extension, **options), rng)
    for line in (folder / "table.jsonl").read_bytes().split(b"\n")[:-1]:
        strict_json(line)
    name, column = rng.choice(column_tables(table))
    name = re.sub(r"[/%\x00-\x1f]", lambda match: f"%{ord(match[0]):02X}", name)
    extension = rng.choice(["csv", "tsv", "txt"])
    check_view(folder / f"columns/{name}.{extension}", render(column, extension, **options), rng)


def random_text_options(rng):
    choices = {
        "delimiter": ["semicolon", "pipe", ".", "-", " ", "§"],
        "null": ["NULL", "NA"],
        "noheader": [True],
        "tz": ["Europe/Paris", "America/St_Johns"],
        "binary": ["hex", "base64"],
    }
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.2}


def seeds(count):
    """PARQUETFS_SEEDS=100-5000 runs other seeds than the first few."""
    first, last = os.environ.get("PARQUETFS_SEEDS", f"1-{count}").split("-")
    return range(int(first), int(last) + 1)
