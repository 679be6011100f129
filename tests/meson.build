cmocka = dependency('cmocka', required: false, disabler: true)
subdir('unit')

python = find_program('/usr/bin/python3', 'python3', required: false, disabler: true)
python_environment = {'PYTHONPATH': meson.current_source_dir()}
subdir('faults')
subdir('fuzz')
