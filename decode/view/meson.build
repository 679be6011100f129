decode_sources += files('content.c', 'engine.c', 'explore.c', 'read.c', 'record.c', 'render.c', 'store.c', 'survey.c', 'task.c', 'view.c', 'workers.c')
decode_sources += files('package.c', 'sheet.c', 'widths.c', 'workbook.c', 'zip.c')
