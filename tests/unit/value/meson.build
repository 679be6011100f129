unit_tests += ['binary', 'floats', 'join', 'literal', 'numbers', 'rank', 'times', 'zone']
