decode_sources += files(
  'cells.c',
  'delimited.c',
  'describe.c',
  'describe_file.c',
  'dialect.c',
  'jsonl.c',
  'layout.c',
  'renderer.c',
  'type_name.c',
  'sheets/cell_format.c',
  'sheets/cell_value.c',
  'sheets/sheet_csv.c',
  'sheets/worksheet.c',
  'sheets/xstring.c',
)
kernel_sources += files(
  'sheets/xstring_kernel.c',
)
