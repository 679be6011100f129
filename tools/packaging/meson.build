settings = {
  'version': meson.project_version(),
  'bindir': get_option('prefix') / get_option('bindir'),
  'docdir': get_option('prefix') / get_option('datadir') / 'doc/parquetfs',
}
datadir = get_option('datadir')

# mount(8) looks for this helper in /sbin only. Under another prefix it falls back on fuse3's,
# which finds the program on PATH.
install_symlink('mount.fuse.parquetfs',
  pointing_to: settings['bindir'] / 'parquetfs',
  install_dir: get_option('sbindir'),
)
install_man(configure_file(input: 'parquetfs.1.in', output: 'parquetfs.1', configuration: settings))
configure_file(input: 'parquetfs@.service.in', output: 'parquetfs@.service',
  configuration: settings,
  install_dir: 'lib/systemd/user',
)
install_data('completion.bash', rename: 'parquetfs',
  install_dir: datadir / 'bash-completion/completions',
)
install_data('completion.zsh', rename: '_parquetfs', install_dir: datadir / 'zsh/site-functions')
install_subdir(meson.project_source_root() / 'docs',
  strip_directory: true,
  install_dir: settings['docdir'],
)
