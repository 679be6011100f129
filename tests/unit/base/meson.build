unit_tests += ['bytes', 'cache', 'regex', 'text']
