decode_sources += files('period.c', 'shortest.c', 'time_text.c')
kernel_sources += files(
  'binary_kernel.c',
  'decimal_kernel.c',
  'float_kernel.c',
  'number_kernel.c',
  'time_kernel.c',
)
