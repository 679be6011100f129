"""What the tests of folders and lakes share."""

import errno

from support.mounts import assert_fails
from support.schema import INT64, Table, annotated


def ids(*values):
    """A table of one column, `id`, whose field id is 1."""
    return Table(("id", annotated(INT64, field_id=1), values))


def id_lines(*values):
    """table.csv of those ids."""
    return "".join(f"{line}\n" for line in ["id", *values]).encode()


def assert_refused(folder, *causes):
    """Reading this table folder of a mount is EIO, and its error.txt has each of these texts."""
    assert_fails(errno.EIO, (folder / "table.csv").read_bytes)
    explanation = (folder / "error.txt").read_text()
    assert all(cause in explanation for cause in causes), explanation
