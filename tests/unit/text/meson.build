unit_tests += []
unit_tests += ['escape']
unit_tests += ['xstring']
