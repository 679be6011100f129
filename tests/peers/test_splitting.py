"""Programs that cut a file up by offset get every row once. So does a file that Spark wrote."""

import os
import subprocess

import pytest

from support.oracle import render
from support.program import assert_same, unavailable
from support.schema import INT64, STRING, Table
from support.writer import write

SPARK_JOB = """
import sys, pyspark.sql
spark = pyspark.sql.SparkSession.builder.config("spark.sql.files.maxPartitionBytes", "300k")
rows = spark.getOrCreate().read.csv(sys.argv[1], header=True, schema="id long, text string")
assert rows.rdd.getNumPartitions() > 10
rows.write.parquet(sys.argv[2])
"""


@pytest.fixture(scope="module")
def table():
    rows = range(30_000)
    return Table(("id", INT64, rows), ("text", STRING, ["é," * (1 + row % 90) for row in rows]))


def test_parallel_pipepart(source, mount, table, tmp_path):
    view = mount(write(source / "t.parquet", table, page_rows=1000), cache="1M") / "table.txt"
    command = ["parallel", "--pipepart", "-a", view, "--block", "300k", "-j4", "-k", "cat"]
    output = subprocess.check_output(command, env=os.environ | {"HOME": str(tmp_path)})
    assert_same(output, render(table, "txt"))


def test_spark(source, mount, cat, table, tmp_path):
    if not (python := os.environ.get("PYSPARK_PYTHON")):
        unavailable("PYSPARK_PYTHON does not name a Python with pyspark")
    view = mount(write(source / "t.parquet", table, page_rows=1000)) / "table.csv"
    local = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
    }
    job = [python, "-c", SPARK_JOB, view, tmp_path / "copy"]
    subprocess.run(job, env=os.environ | local, cwd=tmp_path, check=True)
    assert_same(cat(tmp_path / "copy/_all/table.csv"), render(table))
