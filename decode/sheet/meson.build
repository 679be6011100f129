decode_sources += files(
  'cell_format.c',
  'cell_value.c',
  'column_walk.c',
  'frame.c',
  'package.c',
  'sheet.c',
  'sheet_csv.c',
  'uniform.c',
  'widths.c',
  'workbook.c',
  'worksheet.c',
  'xstring.c',
  'zip.c',
)
kernel_sources += files(
  'xstring_kernel.c',
)
decode_libraries += dependency('zlib')
