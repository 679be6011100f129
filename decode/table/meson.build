
# The steps
decode_sources += files(
  'columns.c',
  'locate.c',
  'pick.c',
  'projection.c',
  'rows.c',
  'selector.c',
)
