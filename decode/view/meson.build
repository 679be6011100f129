decode_sources += files(
  'content.c',
  'engine.c',
  'explore.c',
  'read.c',
  'record.c',
  'render.c',
  'store.c',
  'survey.c',
  'task.c',
  'view.c',
  'workers.c',
)
