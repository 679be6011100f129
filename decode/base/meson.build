decode_sources += files(
  'access.c',
  'arena.c',
  'budget.c',
  'base64.c',
  'buffer.c',
  'cache.c',
  'cpu.c',
  'digest.c',
  'error.c',
  'file_facts.c',
  'heap.c',
  'log.c',
  'machine.c',
  'mounts.c',
  'once.c',
  'parallel.c',
  'percent.c',
  'place.c',
  'regex_compile.c',
  'regex_match.c',
  'source.c',
  'thread.c',
  'waiter.c',
)
decode_libraries += dependency('libxxhash')
decode_sources += files('json_parse.c')
decode_libraries += dependency('jansson')
