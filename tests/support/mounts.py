"""Tables and probes for the tests of the filesystem itself."""

import errno
import os
import time
from pathlib import Path

import pytest

from support.schema import INT64, Table, required
from support.writer import write

ENDLESS_GROUP_ROWS = 1 << 28


def write_endless(path, groups=100):
    """A few kB that are hundreds of GB as text, so that no test outlasts their sizing."""

    def lengthen_page(page):
        if "data_page_header" in page.header:
            page.header["data_page_header"]["num_values"] = ENDLESS_GROUP_ROWS
            page.body = b"\x01" + b"\x80\x80\x80\x80\x02" + b"\x00"  # one run of index 0
            page.header["uncompressed_page_size"] = len(page.body)
            page.header["compressed_page_size"] = len(page.body)

    def lengthen_footer(footer):
        footer["num_rows"] = ENDLESS_GROUP_ROWS * groups
        for group in footer["row_groups"]:
            group["num_rows"] = ENDLESS_GROUP_ROWS
            group["columns"][0]["meta_data"]["num_values"] = ENDLESS_GROUP_ROWS

    table = Table(("n", required(INT64), [1234567]))
    edits = {"edit_page": lengthen_page, "edit_footer": lengthen_footer}
    return write(path, table, dictionary=True, repeat=groups, **edits)


def replace(path, data):
    """Gives the name to a new file, as careful writers do."""
    draft = path.with_name(path.name + ".draft")
    draft.write_bytes(data)
    draft.rename(path)


def names(folder):
    return sorted(os.listdir(folder))


def assert_fails(code, action, *arguments):
    __tracebackhide__ = True
    with pytest.raises(OSError) as failure:
        action(*arguments)
    assert errno.errorcode[failure.value.errno] == errno.errorcode[code]


def cpu_ticks(mount):
    fields = Path(f"/proc/{mount.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def is_idle(mount):
    before = cpu_ticks(mount)
    time.sleep(0.15)
    return cpu_ticks(mount) == before


def resident_megabytes(mount):
    pages = Path(f"/proc/{mount.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGESIZE") / 2**20


def open_files(mount):
    paths = []
    for link in Path(f"/proc/{mount.process.pid}/fd").iterdir():
        try:
            paths.append(os.readlink(link))
        except FileNotFoundError:
            continue
    return paths


def open_sources(mount, source):
    return [path for path in open_files(mount) if path.startswith(str(source))]
