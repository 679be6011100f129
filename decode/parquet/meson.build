decode_sources += files(
  'names.c',
  'thrift.c',
)
