decode_include = include_directories('.')
decode_sources = []
kernel_sources = []
decode_libraries = [dependency('threads'), cc.find_library('m')]

# A folder includes only from itself and from those before it.
foreach layer : ['base', 'value', 'parquet', 'table', 'dataset', 'text', 'view', 'sheet']
  subdir(layer)
endforeach

# Each kernel source is compiled once per CPU level; base/cpu.h picks one at run time.
cpu_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mfma', '-mlzcnt', '-mmovbe', '-mpopcnt']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512cd', '-mavx512dq', '-mavx512vl',
            '-mavx512vbmi', '-mavx512vbmi2', '-mavx512ifma']
  cpu_levels += {'avx2': avx2, 'avx512': avx2 + avx512}
endif

kernel_objects = []
foreach level, flags : cpu_levels
  kernel_objects += static_library('kernels_' + level, kernel_sources,
    c_args: flags + ['-DKERNEL_LEVEL=' + level],
    include_directories: decode_include,
  ).extract_all_objects(recursive: false)
endforeach

decode = declare_dependency(
  link_with: static_library('decode', decode_sources,
    objects: kernel_objects,
    include_directories: decode_include,
    dependencies: decode_libraries,
  ),
  include_directories: decode_include,
  dependencies: decode_libraries,
)
