decode_sources += files(
  'alp.c',
  'bloom.c',
  'chunk.c',
  'codec.c',
  'column.c',
  'column_set.c',
  'correction.c',
  'delta.c',
  'encoding.c',
  'file.c',
  'footer.c',
  'levels.c',
  'logical.c',
  'names.c',
  'page.c',
  'page_header.c',
  'page_index.c',
  'page_memory.c',
  'rle.c',
  'row_group.c',
  'schema.c',
  'seek_points.c',
  'slab.c',
  'statistics.c',
  'thrift.c',
)
kernel_sources += files(
  'levels_kernel.c',
  'rle_kernel.c',
  'value_kernel.c',
)
foreach library : ['libbrotlidec', 'libdeflate', 'liblz4', 'libzstd', 'snappy']
  decode_libraries += dependency(library)
endforeach
subdir('convention')
