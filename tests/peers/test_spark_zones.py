"""The legacy calendar in every time zone, against the table by which Spark itself rebases."""

import bisect
import datetime
import json
import os
import shutil
import subprocess
import zipfile
import zoneinfo
from pathlib import Path

from support.conventions import spark_keys
from support.program import unavailable
from support.schema import Table, timestamp
from support.writer import write

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def rebase_table():
    python = shutil.which(os.environ.get("PYSPARK_PYTHON", ""))
    python = python or unavailable("PYSPARK_PYTHON is not set")
    script = "import importlib.util as u; print(u.find_spec('pyspark').origin)"
    package = Path(subprocess.check_output([python, "-c", script], text=True).strip()).parent
    (jar,) = package.glob("jars/spark-sql-api*.jar")
    return json.loads(zipfile.ZipFile(jar).read("julian-gregorian-rebase-micros.json"))


def test_each_zone_is_rebased_as_by_spark_or_refused(source, parquetfs):
    known, refused = zoneinfo.available_timezones(), []
    for record in rebase_table():
        zone, switches, shifts = record["tz"], record["switches"], record["diffs"]
        stored = [switch + step for switch in switches[1:] for step in (-7200, -1, 0, 7200)]
        table = Table(("t", timestamp("MILLIS", utc=True), [1000 * second for second in stored]))
        keys = spark_keys(version="4.0.0", legacyDateTime="", timeZone=zone)
        path = write(source / "t.parquet", table, metadata=keys)
        result = parquetfs.run("cat", path / "table.txt", noindex=True)
        if result.returncode:
            assert f'time zone "{zone}"' in result.stderr
            refused += [zone] * (zone in known)
            continue
        rebased = [second + shifts[bisect.bisect(switches, second) - 1] for second in stored]
        expected = [str(EPOCH + datetime.timedelta(seconds=second)) for second in rebased]
        assert result.stdout.decode().splitlines() == expected, zone
    assert len(refused) <= 19, refused
