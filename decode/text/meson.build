decode_sources += files('cells.c', 'delimited.c', 'dialect.c', 'jsonl.c', 'layout.c', 'renderer.c')
decode_sources += files('describe.c', 'describe_file.c', 'type_name.c')
