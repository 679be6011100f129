decode_sources += files(
  'cell_format.c',
  'cell_value.c',
  'package.c',
  'sheet.c',
  'sheet_csv.c',
  'widths.c',
  'workbook.c',
  'worksheet.c',
  'xstring.c',
  'zip.c',
)
kernel_sources += files(
  'xstring_kernel.c',
)
