"""Runs every ```console block of README.md and docs/, and compares what it prints.

A block runs in a folder that holds data/, a copy of the sample, which is mounted at mnt/.
A line of output that is just `...` stands for any number of lines.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import PARQUETFS, PATIENCE, ROOT
from support.sample import write_sample

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")


def blocks():
    for page in PAGES:
        text = page.read_text()
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.name}:{line}")


def matches(shown, output):
    lines = shown.splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, output)


@pytest.mark.parametrize("block", blocks())
def test_example(tmp_path, parquetfs, mount, block):
    folder = tmp_path / "home"
    shutil.copytree(ROOT / "tools/sample", folder / "data")
    (folder / "mnt").mkdir()
    mount(folder / "data", at=folder / "mnt")
    settings = {"PATH": f"{PARQUETFS.parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}

    examples = EXAMPLE.findall(block)
    assert examples
    for command, shown in examples:
        output = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=parquetfs.environment | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=PATIENCE,
        ).stdout.decode()
        assert matches(shown, output), f"$ {command}\n{output}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`+[^`]*`+", "", page.read_text())
    for path, anchor in LINK.findall(prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_sample_is_what_its_script_makes(source, cat):
    write_sample(source)
    for table in map(Path, ["trips.parquet", "sales/_all", "stock/_all"]):
        assert cat(source / table / "table.csv") == cat(ROOT / "tools/sample" / table / "table.csv")
