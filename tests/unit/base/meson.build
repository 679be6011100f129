unit_tests += []
unit_tests += ['bytes', 'cache']
unit_tests += ['regex', 'text']
