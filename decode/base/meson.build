decode_sources += files(
  'arena.c',
  'buffer.c',
  'cache.c',
  'cpu.c',
  'digest.c',
  'error.c',
  'heap.c',
  'log.c',
  'percent.c',
  'regex_compile.c',
  'regex_match.c',
  'source.c',
  'waiter.c',
)
decode_libraries += dependency('libxxhash')
decode_sources += files('json_parse.c')
decode_libraries += dependency('jansson')
