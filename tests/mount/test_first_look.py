"""What a new user meets: each row once, the source's other files, and help in every folder."""

import errno
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from support.datasets import ids
from support.mounts import assert_fails, names, replace
from support.program import ROOT
from support.schema import DOUBLE, INT64, STRING, Table, list_of
from support.tables import SMALL
from support.writer import write

TABLES = ["sales/year=2023/part-0.parquet", "sales/year=2024/part-0.parquet"]
TABLES += ["stock/_all", "trips.parquet"]


def output(*command, cwd=None):
    return subprocess.check_output(command, cwd=cwd, text=True).splitlines()


def test_tools_that_walk_the_tree_meet_each_row_once(source, tmp_path, mount):
    shutil.copytree(ROOT / "tools/sample", source, dirs_exist_ok=True)
    shutil.copytree(source / "sales/year=2024", source / "sales/_temporary")
    m = mount(source)
    files = sorted([f"./{table}/table.csv" for table in TABLES] + ["./stock/_versions/history.csv"])
    assert sorted(output("find", ".", "-type", "f", cwd=m.path)) == files
    for search in [["grep", "-r"], ["rg"]]:
        assert sorted(output(*search, "-l", ".", ".", cwd=m.path)) == files

    output("rsync", "-a", f"{m.path}/", tmp_path / "copy")
    assert sorted(output("find", ".", "-type", "f", cwd=tmp_path / "copy")) == files
    output("tar", "cf", tmp_path / "all.tar", ".", cwd=m.path)
    with tarfile.open(tmp_path / "all.tar") as archive:
        assert sorted(member.name for member in archive if member.isfile()) == files


def test_links_lead_to_what_they_name(mount, cat):
    m = mount(ROOT / "tools/sample")
    for link in ["sales/_all", "stock/_versions/0", "trips.parquet/rows/1/columns"]:
        assert (m / link).is_symlink() and (m / link).is_dir()
        target = os.readlink(m / link)
        assert (m / link).lstat().st_size == len(target) and target not in names((m / link).parent)
    assert os.readlink(m / "stock/_all/summary.csv") == "summary/table.csv"
    for folder in ["_all", "stock/_all", "sales/year=2023/_all"]:
        assert (m / folder).is_dir() and not (m / folder).is_symlink()
    for view in ["sales/_all/columns/../summary.csv", "stock/_versions/0/columns/item.csv"]:
        assert (m / view).read_bytes() == cat(ROOT / "tools/sample" / view)


def test_other_files_show_through(source, mount, parquetfs):
    large = os.urandom(300_000)
    contents = {"README": b"hello\n", "d/lookup.csv": b"a,b\n", "empty.json": b"", "blob": large}
    hidden = [".env", "_SUCCESS", ".git/config", "_temporary/d/notes.txt"]
    for name, content in (contents | dict.fromkeys(hidden, b"secret")).items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(content)
    (source / "link.txt").symlink_to("README")
    os.mkfifo(source / "pipe")
    write(source / "_temporary/a.pq", ids(1))
    m = mount(source)
    assert names(m.path) == ["README", "_all", "blob", "d", "empty.json", "link.txt"]
    for name, content in (contents | {"link.txt": b"hello\n"}).items():
        assert (m / name).read_bytes() == content
        assert (m / name).stat().st_mtime_ns == (source / name).stat().st_mtime_ns
    for name in [*hidden, "pipe"]:
        assert_fails(errno.ENOENT, os.stat, m / name)
    assert (m / "_temporary/a.pq/table.csv").read_bytes() == b"id\n1\n"
    assert names(mount(source, list="table").path) == ["d"]
    write(source / "t.parquet", ids(1))
    assert parquetfs.run("check", source).returncode == 0

    with (m / "blob").open("rb") as opened:
        replace(source / "blob", b"new")
        assert (m / "blob").read_bytes() == b"new"
        assert opened.read() == large


@pytest.mark.parametrize("step", ["select/ctiy", "where/id>x/rows/1", "rows/0"])
@pytest.mark.parametrize("listed", ["csv", "table"])
def test_a_step_with_a_mistake_has_only_an_explanation(source, mount, parquetfs, step, listed):
    table = write(source / "t.parquet", SMALL)
    folder = mount(table, list=listed) / step
    assert names(folder) == ["error.txt"]
    assert_fails(errno.ENOENT, os.stat, folder / "table.csv")
    explanation = (folder / "error.txt").read_text()
    assert "position" in explanation
    for path in [table / step, table / step / "table.csv"]:
        assert parquetfs.cat_error(path).endswith(f": {explanation}")
        assert parquetfs.run("check", path).returncode == 1


@pytest.mark.parametrize(
    "table",
    [
        Table(("city", STRING, ["s3cret"]), ("fare", DOUBLE, [8765.5])),
        Table(('it\'s "a/b" 5%', INT64, [8765]), ("$(false).x,y=", STRING, ["s3cret"])),
        Table(("", INT64, [8765]), ("-a*", INT64, [1]), ("2\n", STRING, ["s3cret"])),
        Table(("l", list_of(STRING), [["s3cret"]])),
    ],
)
def test_the_examples_of_the_readme_work_and_show_no_value(source, mount, table):
    m = mount(write(source / "t.parquet", table))
    readme = (m / "README.txt").read_text()
    assert "s3cret" not in readme and "8765" not in readme
    examples = re.findall(r"^  (cat .*)", readme, re.MULTILINE)
    assert len(examples) >= 5
    for example in examples:
        assert output("sh", "-c", example, cwd=m.path)
    assert ("select/city,fare/" in readme) == (table.columns[0][0] == "city")
