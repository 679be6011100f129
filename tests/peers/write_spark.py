"""write_spark.py FOLDER SEED writes all of Spark's types, and pickles how it reads them back."""

import datetime
import json
import os
import pickle
import random
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.functions import expr

# From the year 2 on, and most of them around 1582 or 1900, where the calendars change.
MOMENT = """timestamp_micros(CAST(element_at(array(-62e15, -12.23e15, -3.9e15, -2.21e15, 0),
    CAST(id % 5 AS INT) + 1) + rand({seed}) * element_at(array(6e16, 2e13, 2e15, 2e12, 2e15),
    CAST(id % 5 AS INT) + 1) AS BIGINT))"""
COLUMNS = {
    "position": "id",
    **{name: f"CAST(n % 100 AS {name})" for name in ["BOOLEAN", "BYTE", "SHORT", "INT", "STRING"]},
    **{name: f"CAST(n / 7 AS {name})" for name in ["FLOAT", "DOUBLE", "DECIMAL(30, 5)"]},
    "binary": "CAST(CAST(n AS STRING) AS BINARY)",
    "timestamp": "t",
    "date": "CAST(t AS DATE)",
    "ntz": "CAST(t AS TIMESTAMP_NTZ)",
    "span": "make_dt_interval(0, 0, 0, n / 1000)",
    "hours": "CAST(make_dt_interval(0, n % 99) AS INTERVAL HOUR)",
    "months": "make_ym_interval(0, n % 999)",
    "variant": """parse_json('{"b": ' || n || ', "a": [true]}')""",
    "nested": "array(named_struct('t', t, 'm', map('k', make_dt_interval(n % 9)), 'd', date(t)))",
}
SETTINGS = [
    ("CORRECTED", "INT96", "America/Los_Angeles", "true"),
    ("LEGACY", "INT96", "America/Los_Angeles", "false"),
    ("LEGACY", "TIMESTAMP_MICROS", "Europe/Paris", "false"),
    ("LEGACY", "TIMESTAMP_MILLIS", "Asia/Kolkata", "true"),
]


def read_back(spark, path):
    frame = spark.read.parquet(path).withColumns(
        {
            "months": expr("'P' || CAST(CAST(months AS INTERVAL MONTH) AS INT) || 'M0DT0S'"),
            "variant": expr("to_json(variant)"),
        }
    )
    rows = [row.asDict(recursive=True) for row in frame.collect()]
    for row in rows:
        row["variant"] = json.loads(row["variant"])
        row["timestamp"] = row["timestamp"].replace(tzinfo=datetime.UTC)
        row["nested"][0]["t"] = row["nested"][0]["t"].replace(tzinfo=datetime.UTC)
    return {name: [row[name] for row in rows] for name in frame.columns}


def main(folder, seed):
    os.environ["TZ"] = "UTC"  # PySpark hands over timestamps in the local zone
    time.tzset()
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    builder.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
    spark, rng, readings = builder.getOrCreate(), random.Random(seed), {}
    for number, (calendar, stored_as, zone, annotated) in enumerate(SETTINGS):
        spark.conf.set("spark.sql.session.timeZone", zone)
        for name, value in {
            "datetimeRebaseModeInWrite": calendar,
            "int96RebaseModeInWrite": calendar,
            "outputTimestampType": stored_as,
            "variant.annotateLogicalType.enabled": annotated,
        }.items():
            spark.conf.set(f"spark.sql.parquet.{name}", value)
        frame = spark.range(500).selectExpr(
            "id",
            f"nullif(CAST(randn({rng.randrange(2**31)}) * 1e6 AS INT), 0) AS n",
            MOMENT.format(seed=rng.randrange(2**31)) + " AS t",
        )
        path = str(folder / str(number))
        frame.selectExpr([f"{text} AS `{name}`" for name, text in COLUMNS.items()]).write.parquet(
            path
        )
        readings[str(number)] = read_back(spark, path)
    (folder / "readings").write_bytes(pickle.dumps(readings))


main(Path(sys.argv[1]), sys.argv[2])
