decode_sources += files('cells.c', 'delimited.c', 'dialect.c', 'jsonl.c', 'layout.c', 'renderer.c')
decode_sources += files('describe.c', 'describe_file.c', 'type_name.c')
decode_sources += files('cell_format.c', 'cell_value.c', 'sheet_csv.c', 'worksheet.c', 'xstring.c')
kernel_sources += files('xstring_kernel.c')
