decode_sources += files(
  'common.c',
  'dataset.c',
  'digest_map.c',
  'folder/folder.c',
  'folder/merge.c',
  'folder/walk.c',
  'listing.c',
  'recognize.c',
)
