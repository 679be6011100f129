unit_tests += []
unit_tests += ['join']
unit_tests += ['binary', 'floats', 'literal', 'numbers', 'times', 'zone']
unit_tests += ['rank']
