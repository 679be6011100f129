wrapped = []
foreach name : ['fstat64', 'fstatat64', 'lstat64', 'open64', 'openat64', 'opendir', 'pread64',
                'pthread_create', 'readdir64', 'readv', 'stat64']
  wrapped += '-Wl,--wrap=' + name
endforeach

# Sanitizers allocate while they start, before instrumented code may run.
hooks = static_library('hooks', 'hooks.c', override_options: ['b_sanitize=none'],
  build_by_default: false)

test('faults/inject', python,
  args: [
    files('inject.py'),
    executable('inject', 'inject.c', link_whole: hooks, dependencies: tree,
      link_args: wrapped, build_by_default: false),
  ],
  env: python_environment,
  suite: 'faults',
  timeout: 300,
)
