fuzz_targets = static_library('fuzz_targets',
  'conventions.c',
  'format.c',
  'index.c',
  'lakes.c',
  'path.c',
  'support.c',
  'tables.c',
  'values.c',
  c_args: '-DSAMPLE_FOLDER="@0@/tools/sample"'.format(meson.project_source_root()),
  dependencies: tree,
  build_by_default: false,
)

test('fuzz/replay', python,
  args: [
    files('replay.py'),
    executable('replay', 'replay.c', link_with: fuzz_targets, dependencies: tree,
      build_by_default: false),
  ],
  env: python_environment,
  suite: 'fuzz',
  timeout: 300,
)

# Only in the build that tests/fuzz/run sets up, where all code is instrumented for coverage.
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz', 'libfuzzer.c', link_with: fuzz_targets, dependencies: tree,
    link_args: '-fsanitize=fuzzer')
endif
