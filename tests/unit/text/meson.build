unit_tests += ['escape', 'xstring']
