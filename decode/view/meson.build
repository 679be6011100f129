decode_sources += files(
  'block.c',
  'block_map.c',
  'content.c',
  'engine.c',
  'job.c',
  'parking.c',
  'policy.c',
  'record.c',
  'scheduler.c',
  'store.c',
  'task.c',
  'view.c',
)
