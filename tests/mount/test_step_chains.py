"""Random chains of steps over random tables, against a plain row-by-row evaluation."""

import random

import pytest

from support.checks import check_table, seeds
from support.generate import Generator
from support.reshaping import Reshaping
from support.steps import Steps, check_chains, declare_page_encodings
from support.writer import write


def write_randomly(path, table, rng):
    write(
        path,
        table,
        dictionary=rng.random() < 0.5,
        version=rng.choice([1, 2]),
        group_rows=rng.choice([7, 40, 1000]),
        page_rows=rng.choice([3, 16, 1000]),
        page_index=rng.random() < 0.7,
        edit_footer=declare_page_encodings,
    )


def write_as_file_or_folder(source, table, rng):
    if rng.random() < 0.6:
        write_randomly(source / "t.parquet", table, rng)
        return source / "t.parquet"
    cuts = [0, *sorted(rng.choices(range(table.rows), k=3)), table.rows]
    for number, (first, end) in enumerate(zip(cuts, cuts[1:])):
        write_randomly(source / f"part-{number}.parquet", table.take(range(first, end)), rng)
    return source / "_all"


@pytest.mark.parametrize("seed", seeds(30))
def test_random_chains(source, parquetfs, seed):
    rng = random.Random(seed)
    generator = Generator(rng)
    options = rng.choice([{}, {}, {"tz": "Europe/Paris", "binary": "hex"}, {"binary": "base64"}])
    steps = Steps(generator, **options)
    table = steps.sort_by_a_column(generator.table(rng.choice([20, 120])))
    folder = write_as_file_or_folder(source, table, rng)

    check_chains(parquetfs, folder, table, steps)


def nested_table(generator, rows):
    return max((generator.table(rows) for _ in range(3)), key=lambda t: len(repr(t.columns)))


@pytest.mark.parametrize("seed", seeds(20))
def test_random_chains_that_reshape(source, parquetfs, seed):
    rng = random.Random(seed)
    generator = Generator(rng)
    options = rng.choice([{}, {}, {"tz": "Europe/Paris", "binary": "hex"}])
    steps = Reshaping(generator, **options)
    table = steps.sort_by_a_column(nested_table(generator, rng.choice([20, 120, 600])))
    folder = write_as_file_or_folder(source, table, rng)

    check_chains(parquetfs, folder, table, steps, count=15)


@pytest.mark.parametrize("seed", seeds(4))
def test_every_view_through_a_mount_with_a_tiny_cache(source, mount, seed):
    rng = random.Random(f"mount {seed}")
    generator = Generator(rng)
    table = nested_table(generator, 300)
    folder = write_as_file_or_folder(source, table, rng).relative_to(source)
    m = mount(source, cache="1M")
    for _ in range(4):
        path, result = Reshaping(generator).chain(table)
        if max(len(name.encode()) for name in path.split("/")) < 250:
            check_table(m / folder / path, result, rng)
