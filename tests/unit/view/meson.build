unit_tests += ['block_map', 'policy', 'store']
