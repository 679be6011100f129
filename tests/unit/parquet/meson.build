unit_tests += []
unit_tests += ['levels']
