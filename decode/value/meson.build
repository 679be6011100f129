kernel_sources += files()
decode_sources += files('bson.c', 'draft.c', 'variant.c', 'variant_encoding.c', 'wkt.c')
decode_libraries += dependency('libbson-1.0', include_type: 'system')
decode_sources += files('plain_text.c')
