"""Public files from many writers, through a real mount."""

import gzip
import random

import pytest

from support.checks import check_view, strict_json
from support.corpus import CORPUS

EXPECTED = sorted(
    str(path.relative_to(CORPUS)).removesuffix(".csv.gz")
    for folder in ["apache", "wild"]
    for path in (CORPUS / folder).rglob("*.csv.gz")
)


def test_the_corpus_is_there():
    assert len(EXPECTED) >= 135


@pytest.mark.parametrize("name", EXPECTED)
def test_table_is_the_expected_text(mount, name):
    path = CORPUS / name
    folder = mount(path.parent) / path.name
    expected = gzip.decompress((CORPUS / f"{name}.csv.gz").read_bytes())
    check_view(folder / "table.csv", expected, random.Random(name))

    rows = strict_json((folder / "metadata.json").read_bytes())["rows"] if expected else 0
    assert (folder / "table.txt").read_bytes().count(b"\n") == rows
    assert not (folder / "error.txt").exists()
    for line in (folder / "table.jsonl").read_bytes().split(b"\n")[:-1]:
        strict_json(line)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("datapage_v1-corrupt-checksum.parquet", "checksum"),
        ("rle-dict-uncompressed-corrupt-checksum.parquet", "checksum"),
        ("uniform_encryption.parquet", "encrypted"),
        ("encrypt_columns_plaintext_footer.parquet", "encrypted"),
    ],
)
def test_refusals_name_their_cause(mount, name, cause):
    folder = mount(CORPUS / "apache") / name
    with pytest.raises(OSError, match="Input/output error"):
        (folder / "table.csv").read_bytes()
    assert cause in (folder / "error.txt").read_text().replace(name, "")
