subdir('tree')

fuse = dependency('fuse3', version: '>= 3.14', include_type: 'system')

filesystem = declare_dependency(
  link_with: static_library('filesystem',
    files(
      'amendments.c',
      'caller.c',
      'files.c',
      'handles.c',
      'inodes.c',
      'listings.c',
      'lookahead.c',
      'lookups.c',
      'mount.c',
      'mount_point.c',
      'programs.c',
      'pruner.c',
      'shortcuts.c',
      'sizes.c',
      'stop.c',
      'watchdog.c',
    ),
    c_args: '-DFUSE_USE_VERSION=312',
    dependencies: [tree, fuse],
  ),
  include_directories: '..',
)
