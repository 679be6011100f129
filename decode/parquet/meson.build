decode_sources += files(
  'names.c',
  'statistics.c',
  'thrift.c',
)
decode_sources += files('chunk.c', 'column.c', 'column_set.c', 'file.c', 'landmarks.c', 'levels.c', 'slab.c')
kernel_sources += files('levels_kernel.c')
