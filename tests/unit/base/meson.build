unit_tests += []
unit_tests += ['bytes', 'cache']
