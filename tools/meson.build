subdir('cli')

executable('check_floats', 'check_floats.c', dependencies: decode, build_by_default: false)

subdir('packaging')
