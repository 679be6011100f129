"""The command line: cat, index, check and mistakes."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from support.mounts import write_endless
from support.oracle import render
from support.program import PATIENCE, ROOT, assert_same
from support.tables import SMALL, large_text, write_large
from support.writer import write

SAMPLE = ROOT / "tools/sample"


def test_help_and_version(parquetfs):
    assert parquetfs.run("--version").stdout.startswith(b"parquetfs 2.")
    for arguments in [["--help"], ["cat", "-h"]]:
        result = parquetfs.run(*arguments)
        assert result.returncode == 0 and b"parquetfs SOURCE MOUNTPOINT" in result.stdout


MISTAKES = {
    "": "expected SOURCE MOUNTPOINT",
    "cat": "cat needs a path",
    "--bogus": "unknown option --bogus",
    "cat trips.parquet -x": "unknown option -x",
    "cat trips.parquet -o": "-o needs a value",
    "cat trips.parquet -o noheader,bogus": "-o bogus: unknown option",
    "cat trips.parquet -o noheader=1": "takes no value",
    "cat trips.parquet -o cache": "needs a value",
    "cat trips.parquet -o cache=lots": "expected a size",
    "cat trips.parquet -o cache=99999999999999999999G": "expected a size",
    "cat trips.parquet -o threads=0": "from 1 to",
    "cat trips.parquet -o sheet_rows=2000000": "from 1 to 1048575",
    "cat trips.parquet -o list=csv+": "joined by +",
    "cat trips.parquet -o delimiter=ab": "one character",
    "cat trips.parquet -o delimiter=,": "expected comma",
    'cat trips.parquet -o delimiter="': "not a quote",
    "cat trips.parquet -o binary=octal": "hex or base64",
    "cat trips.parquet -o tz=Mars/Olympus": "Mars/Olympus",
    "index trips.parquet -o noindex": "index=FOLDER",
    "cat nowhere.parquet": "nowhere.parquet: no such",
    "cat trips.parquet/tabel.csv": "it has table.csv",
    "cat trips.parquet/table.csv/more": "not a folder",
    "cat trips.parquet/columns": "is a folder",
    "cat trips.parquet/columns/fair.csv": "schema.txt lists",
    "cat .": "add /_all",
    "cat /dev/null": "not a regular file",
    ". nowhere": "mkdir",
    ". trips.parquet": "Not a directory",
    "nowhere sales": "nowhere: No such file",
}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_gets_one_line(parquetfs, command):
    result = parquetfs.run(*command.split(), cwd=SAMPLE)
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0 and result.stdout == b""
    assert line.startswith("parquetfs: ") and MISTAKES[command] in line


def test_cat_takes_every_path_of_a_mount(mount, cat):
    m = mount(SAMPLE)
    walk = os.walk(m.path, followlinks=True)
    paths = [Path(top, name) for top, _, files in walk if "sales/y" not in top for name in files]
    paths += [m / "stock/_versions/0/table.tsv", m / "trips.parquet/rows/2-3/columns/../table.txt"]
    assert len(paths) > 25
    expected = b"".join(path.read_bytes() for path in paths)
    assert cat(*[SAMPLE / path.relative_to(m.path) for path in paths]) == expected


def test_a_table_stands_for_its_csv(cat):
    tables = ["trips.parquet", "trips.parquet/rows/-1/", "sales", "stock"]
    files = [f"{table}/table.csv" for table in [*tables[:2], "sales/_all", "stock/_all"]]
    assert cat(*[SAMPLE / path for path in tables]) == cat(*[SAMPLE / path for path in files])


def test_a_wrong_path_says_what_to_write(cat_error):
    advice = {
        "sales/where/year=2024": "write _all/where",
        "sales/table.csv": "write _all/table.csv",
        "trips.parquet/table.xlsx": "sheets/",
        "trips.parquet/count": "needs an argument",
        "trips.parquet/count/table.csv": "README.txt shows how",
        "trips.parquet/sort/id desc": "README.txt shows how",
        "trips.parquet/where/note is null": "README.txt shows how",
        "trips.parquet/where/note=N/A": "write / as %2F",
    }
    for path, words in advice.items():
        assert words in cat_error(SAMPLE / path)
    assert "only local paths" in cat_error("s3://bucket/t.parquet")


def test_cat_reaches_files_in_a_real_folder_called_all(cat, source):
    (source / "_all").mkdir()
    write(source / "_all/t.parquet", SMALL)
    write(source / "u.parquet", SMALL.take([0]))
    assert cat(source / "_all/t.parquet") == render(SMALL)
    assert cat(source / "_all/table.csv") == render(SMALL.take([0]))


def test_cat_goes_on_after_a_bad_path(parquetfs, source):
    write(source / "t.parquet", SMALL)
    result = parquetfs.run("cat", "nowhere", "t.parquet", cwd=source)
    assert (result.returncode, result.stdout) == (1, render(SMALL))


def test_a_backslash_escapes_only_a_comma(cat, source):
    write(source / "t.parquet", SMALL)
    assert cat(source / "t.parquet/columns/fare.csv", null=r"\N").split()[2] == rb"\N"
    assert cat(source / "t.parquet", delimiter=r"\,") == render(SMALL)


@pytest.mark.parametrize("view", ["table.csv", "where/n~x/table.csv"])
@pytest.mark.parametrize("ignoring", [False, True])
def test_cat_is_quiet_on_a_closed_pipe(parquetfs, source, view, ignoring):
    write_endless(source / "t.parquet")
    command = parquetfs.command("cat", source / "t.parquet" / view)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, restore_signals=not ignoring, **pipes) as process:
        process.stdout.close()
        assert process.wait(PATIENCE) == (0 if ignoring else -signal.SIGPIPE)
        assert process.stderr.read() == b""


def test_text_in_a_pipe_stays_as_it_is_however_long_the_reader_keeps_it(parquetfs, source):
    """splice() moves pages, not bytes. The first few MB are all parked before any is read."""
    command = parquetfs.command("cat", write_large(source / "t.parquet", 12))
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        parked = []
        for _ in range(200):
            out, into = os.pipe()
            os.splice(process.stdout.fileno(), into, 1 << 16)
            os.close(into)
            parked.append(out)
        rest = process.stdout.read()
    start = b"".join(os.read(pipe, 1 << 16) for pipe in parked)
    for pipe in parked:
        os.close(pipe)
    assert len(start) > 4 << 20
    assert_same(start + rest, large_text(12))


def test_cat_reports_a_full_disk(parquetfs):
    with open("/dev/full", "wb") as full:
        command = parquetfs.command("cat", SAMPLE / "trips.parquet")
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_index_spares_a_mount_the_sizing(parquetfs, mount, source):
    (source / "deep").mkdir()
    write_large(source / "deep/t.parquet", 20)
    result = parquetfs.run("index", source)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", "")
    m = mount(source)
    assert (m / "deep/t.parquet/table.csv").stat().st_size == len(large_text(20))
    assert m.status()["bytes_read"] < (source / "deep/t.parquet").stat().st_size / 10


def test_index_draws_a_bar_on_a_terminal(parquetfs):
    screen, terminal = pty.openpty()
    command = parquetfs.command("index", SAMPLE)
    subprocess.run(command, stderr=terminal, env=parquetfs.environment, check=True)
    drawn = os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    assert drawn.rstrip().endswith(b"#] 100%  5 of 5")


def test_check_gives_a_line_for_each_bad_file(parquetfs, source):
    assert parquetfs.run("check", SAMPLE).returncode == 0
    (source / "_SUCCESS").touch()
    write(source / "good.parquet", SMALL)
    for name in ["bad-10.parquet", "bad-2.parquet", "line\nbreak.parquet"]:
        (source / name).touch()
    result = parquetfs.run("check", source)
    named = [line.split(":")[0].rpartition("/")[2] for line in result.stdout.decode().splitlines()]
    assert (result.returncode, result.stderr) == (1, "")
    assert named == ["bad-2.parquet", "bad-10.parquet", r"line\x0abreak.parquet"]


@pytest.mark.parametrize("command", ["cat", "index", "check"])
def test_a_fault_is_printed_once(parquetfs, source, command):
    (source / "bad.parquet").touch()
    for path in [source / "bad.parquet", source / "bad.parquet/columns/a.csv"]:
        result = parquetfs.run(command, path)
        assert (result.stdout.decode() + result.stderr).count("\n") == 1
