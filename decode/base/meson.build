decode_sources += files(
  'access.c',
  'arena.c',
  'buffer.c',
  'cache.c',
  'cpu.c',
  'digest.c',
  'error.c',
  'heap.c',
  'log.c',
  'mounts.c',
  'percent.c',
  'place.c',
  'regex_compile.c',
  'regex_match.c',
  'source.c',
  'waiter.c',
)
decode_libraries += dependency('libxxhash')
decode_sources += files('json_parse.c')
decode_libraries += dependency('jansson')
