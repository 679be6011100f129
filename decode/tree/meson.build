decode_sources += files(
  'column_names.c',
  'columns_folder.c',
  'control_folder.c',
  'faults.c',
  'folder.c',
  'node.c',
  'resolve.c',
  'sheet_names.c',
  'sheets_folder.c',
  'table_folder.c',
  'tables.c',
  'tree.c',
)
