unit_tests += []
unit_tests += ['floats', 'numbers', 'times']
unit_tests += ['join']
unit_tests += ['binary', 'floats', 'literal', 'numbers', 'times', 'zone']
