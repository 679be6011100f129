project('parquetfs', 'c',
  version: '2.0.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: ['c_std=gnu11', 'buildtype=release', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
if host_machine.endian() != 'little' or cc.sizeof('void *') != 8
  error('parquetfs needs a 64-bit little-endian machine')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPARQUETFS_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-ffp-contract=off', # float text must not depend on whether the CPU can fuse
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Werror=implicit-function-declaration',
    '-Werror=unused-result',
  ),
  language: 'c',
)

subdir('decode')
subdir('fs')
subdir('tools')

# Made here, so that it lands at the top of the build folder.
program = executable('parquetfs', program_sources,
  dependencies: [tree, filesystem],
  install: true,
)

subdir('tests')
