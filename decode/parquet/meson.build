decode_sources += files(
  'names.c',
  'statistics.c',
  'thrift.c',
)
