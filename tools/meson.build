program_sources = files(
  'cat.c',
  'check.c',
  'index.c',
  'main.c',
  'option_list.c',
  'options.c',
  'worklist.c',
)

executable('check_floats', 'check_floats.c', dependencies: decode, build_by_default: false)

subdir('packaging')
