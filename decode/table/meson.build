
# The steps
decode_sources += files(
  'columns.c',
  'judge.c',
  'locate.c',
  'match.c',
  'nearest.c',
  'pick.c',
  'placing.c',
  'predicate.c',
  'projection.c',
  'rows.c',
  'select.c',
  'selector.c',
  'selector_parse.c',
  'skipping.c',
  'step.c',
  'step_text.c',
  'where.c',
)
decode_sources += files('assemble.c', 'file_table.c', 'scan.c', 'table.c')
