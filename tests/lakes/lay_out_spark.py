"""lay_out_spark.py FOLDER writes folders with Spark and pandas, and cases.json for them."""

import json
import os
import sys
from pathlib import Path

import pandas
from pyspark.sql import SparkSession

os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
source = Path(sys.argv[1])
settings = {
    "spark.ui.enabled": "false",
    "spark.sql.hive.convertMetastoreParquet": "false",
    "spark.sql.streaming.fileSink.log.compactInterval": "2",
}
builder = SparkSession.builder.master("local[1]").config(map=settings)
spark = builder.enableHiveSupport().getOrCreate()


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


def write_stream(folder):
    """Three batches. The last is written twice, as after a crash before it was recorded."""
    Path("in").mkdir()
    for number in range(3):
        Path(f"in/{number}").write_text(f"{number},a b\n{number},c:d\n")
    rows = spark.readStream.option("maxFilesPerTrigger", 1).csv("in", "id int, k string")
    writer = rows.writeStream.partitionBy("k").option("checkpointLocation", "state")
    writer.trigger(availableNow=True).start(str(folder)).awaitTermination()
    for log in [folder / "_spark_metadata", Path("state/commits")]:
        for name in ["2", ".2.crc"]:
            (log / name).unlink(missing_ok=True)
    writer.trigger(availableNow=True).start(str(folder)).awaitTermination()
    assert len(list(folder.glob("*/*.parquet"))) == 8


write_stream(source / "stream")
spark.sql("VALUES (1, 'a'), (2, NULL) t(id, _src)").write.partitionBy("_src").parquet(
    str(source / "underscore")
)
spark.sql(f"CREATE TABLE t (id int) STORED AS PARQUET LOCATION '{source}/hive'")
spark.sql("INSERT INTO t VALUES (1), (2)")
assert not list(source.glob("hive/*.parquet"))

cases = {name: rows_of(spark.read.parquet(str(source / name))) for name in os.listdir(source)}
cases["stream/k=a b"] = [{"id": row["id"]} for row in cases["stream"] if row["k"] == "a b"]

(source / "pandas").mkdir()
for number, name in enumerate(["a.parquet.gzip", "b.parquet.snappy", "c.pqt", "d.2024-01-01"]):
    pandas.DataFrame({"id": [number]}).to_parquet(source / "pandas" / name)
cases["pandas"] = pandas.read_parquet(source / "pandas").to_dict("records")
Path("cases.json").write_text(json.dumps(cases))
