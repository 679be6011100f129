decode_sources += files(
  'cells.c',
  'delimited.c',
  'describe.c',
  'describe_file.c',
  'dialect.c',
  'jsonl.c',
  'layout.c',
  'renderer.c',
)
