
# The steps
decode_sources += files(
  'columns.c',
  'locate.c',
  'pick.c',
  'projection.c',
  'rows.c',
  'selector.c',
)
decode_sources += files('assemble.c', 'file_table.c', 'scan.c', 'table.c')
