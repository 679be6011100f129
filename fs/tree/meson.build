# Free of FUSE, so that the commands and most tests need no mount.
tree_sources = files(
  'column_names.c',
  'columns_folder.c',
  'control_folder.c',
  'faults.c',
  'files_folder.c',
  'folder.c',
  'node.c',
  'readme.c',
  'resolve.c',
  'sheet_names.c',
  'sheets_folder.c',
  'source_file.c',
  'sql_schema.c',
  'table_folder.c',
  'tables.c',
  'tree.c',
  'versions_folder.c',
)

tree = declare_dependency(
  link_with: static_library('tree', tree_sources,
    include_directories: '../..',
    dependencies: [decode, dependency('libutf8proc')],
  ),
  include_directories: '../..',
  dependencies: decode,
)
