decode_sources += files(
  'bson.c',
  'conversion.c',
  'escape.c',
  'field.c',
  'file_type.c',
  'frequency.c',
  'join.c',
  'json.c',
  'literal.c',
  'literal_time.c',
  'numeral.c',
  'plain_text.c',
  'rank.c',
  'scalar.c',
  'template.c',
  'type_name.c',
  'variant.c',
  'variant_encoding.c',
  'vector.c',
  'wkt.c',
  'zone.c',
  'zone_names.c',
  'zone_rule.c',
)
kernel_sources += files(
  'escape_kernel.c',
  'join_kernel.c',
  'rank_kernel.c',
  'vector_kernel.c',
)
bson = get_option('prefer_static') ? 'libbson-static-1.0' : 'libbson-1.0'
decode_libraries += dependency(bson, include_type: 'system')
subdir('scalar')
