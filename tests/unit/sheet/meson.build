unit_tests += ['xstring', 'zip']
