program_sources = files(
  'cat.c',
  'check.c',
  'index.c',
  'main.c',
  'option_list.c',
  'options.c',
  'output.c',
  'worklist.c',
)
