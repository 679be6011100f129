decode_sources += files(
  'names.c',
  'statistics.c',
  'thrift.c',
)
decode_sources += files('chunk.c', 'column.c', 'column_set.c', 'file.c', 'landmarks.c', 'levels.c', 'slab.c')
kernel_sources += files('levels_kernel.c')
decode_sources += files(
  'alp.c',
  'codec.c',
  'delta.c',
  'encoding.c',
  'footer.c',
  'geoparquet.c',
  'logical.c',
  'page.c',
  'page_header.c',
  'page_memory.c',
  'rle.c',
  'row_group.c',
  'schema.c',
)
kernel_sources += files('rle_kernel.c', 'value_kernel.c')
foreach library : ['libbrotlidec', 'libdeflate', 'liblz4', 'libzstd', 'snappy']
  decode_libraries += dependency(library)
endforeach
decode_sources += files('bloom.c', 'page_index.c')
