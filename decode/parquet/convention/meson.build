decode_sources += files(
  'arrow.c',
  'arrow_schema.c',
  'convention.c',
  'drill.c',
  'duckdb.c',
  'fastparquet.c',
  'geoparquet.c',
  'hive.c',
  'huggingface.c',
  'java_zone.c',
  'pandas.c',
  'spark.c',
)
