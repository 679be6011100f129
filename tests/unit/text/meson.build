unit_tests += ['escape']
