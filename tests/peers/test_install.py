"""What `meson install` puts in place."""

import os
import re
import subprocess

import pytest

from support.program import PARQUETFS, ROOT, is_mounted, require_fuse


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    command = ["meson", "install", "-C", PARQUETFS.parent, "--no-rebuild", "--destdir", folder]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.rglob("bin/parquetfs")).parents[1]


@pytest.fixture(scope="module")
def manual(prefix):
    command = ["man", "--warnings", "-l", prefix / "share/man/man1/parquetfs.1"]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    assert result.stderr == ""
    return result.stdout


def complete(prefix, *words):
    """`words` are split as bash splits them, with "=" on its own."""
    script = """
        source "$0"; COMP_LINE=$1; COMP_POINT=${#1}; shift
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _parquetfs; echo "${COMPREPLY[@]}"
    """
    file = prefix / "share/bash-completion/completions/parquetfs"
    line = " ".join(words).replace(" = ", "=")
    command = ["bash", "-c", script, file, line, *words]
    return subprocess.check_output(command, cwd=prefix, text=True).split()


def test_bash_completes_commands_options_and_values(prefix):
    assert complete(prefix, "parquetfs", "c") == ["cat", "check"]
    assert complete(prefix, "parquetfs", "-o", "noheader,th") == ["noheader,threads="]
    assert complete(prefix, "parquetfs", "-o", "list", "=", "csv+j") == ["csv+jsonl"]
    assert complete(prefix, "parquetfs", "-o", "binary", "=", "hex,ca") == ["hex,cache="]


def test_every_option_is_in_each_reference(prefix, manual, parquetfs):
    listed = parquetfs.run("--help").stdout.decode().partition("Options for -o:")[2]
    options = re.findall(r"^  ([a-z_]+=?)", listed, re.MULTILINE)
    assert options
    assert sorted(complete(prefix, "parquetfs", "-o", "")) == sorted(options)

    zsh = prefix / "share/zsh/site-functions/_parquetfs"
    subprocess.run(["zsh", "-n", zsh], check=True)
    for option in options:
        assert option in manual
        assert f"`{option}`" in (ROOT / "docs/options.md").read_text()
        assert f"'{option.rstrip('=')}[" in zsh.read_text()


def test_the_helper_takes_what_mount_passes(prefix, parquetfs, tmp_path):
    require_fuse()
    helper = prefix / "sbin/mount.fuse.parquetfs"
    assert helper.readlink().match("bin/parquetfs")
    point, options = tmp_path / "mnt", "rw,noatime,nofail,_netdev,user,x-systemd.automount,noheader"
    point.mkdir()
    subprocess.run(
        [helper, ROOT / "tools/sample", point, "-n", "-o", options, "-t", "fuse.parquetfs"],
        executable=prefix / "bin/parquetfs",
        env=parquetfs.environment,
        check=True,
    )
    try:
        assert (point / "trips.parquet/columns/id.csv").read_text().startswith("1\n2\n")
        assert os.statvfs(point).f_flag & os.ST_RDONLY
    finally:
        subprocess.run(["fusermount3", "-u", point], check=True)
    assert not is_mounted(point)
