"""Random schemas of every type, in every layout that our writer knows, against the oracle."""

import random

import pytest

from support.checks import check_table, random_text_options, seeds
from support.generate import Generator
from support.writer import write


@pytest.mark.parametrize("seed", seeds(25))
def test_every_format_matches_the_oracle(source, mount, seed):
    rng = random.Random(seed)
    table = Generator(rng).table(rng.choice([0, 1, 9, 300, 1200]))
    write(
        source / "t.parquet",
        table,
        dictionary=rng.random() < 0.5,
        version=rng.choice([1, 2]),
        codec=rng.choice(["UNCOMPRESSED", "GZIP"]),
        group_rows=rng.choice([130, 5000]),
        page_rows=rng.choice([7, 100, 5000]),
        page_index=rng.random() < 0.5,
        checksums=rng.random() < 0.5,
    )
    options = random_text_options(rng)
    mounted = mount(source, cache=rng.choice(["1M", "256M"]), **options)
    check_table(mounted / "t.parquet", table, rng, **options)
