decode_sources += files('cells.c', 'delimited.c', 'dialect.c', 'jsonl.c', 'layout.c', 'renderer.c')
