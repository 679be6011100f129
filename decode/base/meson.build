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
  'regex.c',
  'regex_translate.c',
  'source.c',
  'thread.c',
  'waiter.c',
)
decode_libraries += dependency('libxxhash')
decode_libraries += dependency('libpcre2-8', version: '>= 10.40')
decode_sources += files('json_parse.c')
decode_libraries += dependency('jansson')
