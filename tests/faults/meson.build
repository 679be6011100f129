wrapped = []
foreach name : ['fstat64', 'fstatat64', 'lstat64', 'open64', 'openat64', 'opendir', 'pread64',
                'readdir64', 'readv', 'stat64']
  wrapped += '-Wl,--wrap=' + name
endforeach

test('faults/inject', python,
  args: [
    files('inject.py'),
    executable('inject', 'hooks.c', 'inject.c', dependencies: decode, link_args: wrapped,
      build_by_default: false),
  ],
  env: python_environment,
  suite: 'faults',
  timeout: 300,
)
