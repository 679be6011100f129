unit_tests += []
unit_tests += ['escape']
