unit_tests += []
unit_tests += ['floats', 'numbers', 'times']
unit_tests += ['join']
